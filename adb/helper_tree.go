package adb

import (
	"bytes"
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/tapgate/tapgate/adb/screen"
)

// snapshotLine reads the screen once, without waiting for it to rest. It must
// never name a sessionPort: the helper would then stay running, and listen to
// every app on the phone. Its limits are those of [screen.Parse].
const snapshotLine = "am instrument -w -r -e waitForIdleTimeoutMs 0 -e maxDepth 250 -e maxNodes 20000 " + HelperApp + "/.SnapshotInstrumentation"

var (
	// errHelperKilled is what comes of two programs running the helper at once.
	errHelperKilled = errors.New("the helper was stopped while it read the screen")
	errHelperGone   = errors.New("the helper is not on the phone, or is disabled")
)

// snapshot reads the tree with the helper if that may run and works, and otherwise
// with uiautomator. The helper does not give the rotation; [Rig.Observe] adds it.
func (d *Device) snapshot(ctx context.Context) (*screen.Tree, error) {
	h := &d.phone.helper
	if !d.helperEnabled(ctx) || !h.works() {
		return d.dump(ctx)
	}
	tree, err := d.readScreen(ctx, job{line: snapshotLine}, parseSnapshot, ErrAutomationBusy, errHelperKilled)
	switch {
	case err == nil:
		h.failure.Store(nil)
	case ctx.Err() == nil && !isAny(err, ErrNoWindow, ErrAutomationBusy, ErrUnavailable, screen.ErrTooLarge):
		h.failure.Store(&helperFailure{err, time.Now()})
		return d.dump(ctx)
	}
	return tree, err
}

// parseSnapshot reads what "am instrument -r" prints: the XML in numbered chunks, and then a result.
func parseSnapshot(out Output) (*screen.Tree, error) {
	var dump []byte
	var chunks int
	said := map[string]string{} // the last value of each key
	for line := range lines(out.Stdout) {
		kind, field, _ := strings.Cut(line, ": ")
		key, value, _ := strings.Cut(field, "=")
		if kind == "INSTRUMENTATION_STATUS" || kind == "INSTRUMENTATION_RESULT" {
			said[key] = value
		}
		if kind != "INSTRUMENTATION_STATUS_CODE" || said["payloadBase64"] == "" {
			continue
		}
		var err error
		if dump, err = base64.StdEncoding.AppendDecode(dump, []byte(said["payloadBase64"])); err != nil || said["chunkIndex"] != strconv.Itoa(chunks) {
			return nil, fmt.Errorf("the helper's answer is damaged at part %d", chunks)
		}
		chunks++
	}
	switch {
	case strings.Contains(said["message"], "already registered"):
		return nil, ErrAutomationBusy
	case strings.HasSuffix(said["errorType"], "IncompleteCaptureException"), said["rootPresent"] == "false":
		return nil, ErrNoWindow
	case strings.HasPrefix(said["Error"], "Unable to find instrumentation"):
		return nil, errHelperGone
	case said["shortMsg"] == "Process crashed.":
		return nil, errHelperKilled
	case said["ok"] != "true" || said["chunkCount"] != strconv.Itoa(chunks):
		return nil, fmt.Errorf("the helper gave no screen: %s", excerpt(cmp.Or(said["message"], said["Error"], said["shortMsg"], out.Stderr, "its answer stops short")))
	case said["truncated"] == "true": // what is missing could lie on top
		return nil, fmt.Errorf("read the screen's elements: %w", screen.ErrTooLarge)
	}
	// The helper says "checked" only of a view that is checkable, and passes on characters that XML forbids.
	return parseFront(bytes.Map(xmlRune, bytes.ReplaceAll(dump, []byte(` checked="`), []byte(` checkable="true" checked="`))))
}

// xmlRune writes a dot for such a character, as uiautomator does.
func xmlRune(r rune) rune {
	if r < ' ' && r != '\t' && r != '\n' && r != '\r' || r == 0xFFFE || r == 0xFFFF {
		return '.'
	}
	return r
}
