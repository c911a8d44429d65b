package adb

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
)

// Install installs an APK, or updates the app and keeps its data.
func (d *Device) Install(ctx context.Context, apk Upload) error {
	if apk.Size <= 0 {
		return invalid("%s is empty", apk.Name)
	}
	return d.do(ctx, commits("Install %s (%d bytes)", apk.Name, apk.Size), func(ctx context.Context) error {
		return d.install(ctx, apk)
	})
}

func (d *Device) install(ctx context.Context, apk Upload) error {
	ctx, cancel := withDefaultTimeout(ctx, slowTimeout) // the phone may be waiting for the person to confirm
	defer cancel()
	if err := d.beforeChange(ctx); err != nil {
		return err
	}
	ctx, watch := withWatchdog(ctx)
	defer watch.close()
	conn, err := d.open(ctx, fmt.Sprintf("exec:cmd package install -r -S %d", apk.Size))
	if err != nil {
		return err
	}
	defer conn.Close()

	// A refusal can come before the last byte, and the phone then stops reading.
	reply := &cappedText{limit: MaxOutput}
	replied := make(chan error, 1)
	go func() {
		_, err := io.Copy(reply, conn)
		conn.Close()
		replied <- err
	}()
	_, sendErr := io.Copy(conn, apk.reader(watch))
	if errors.As(sendErr, new(localError)) {
		return sendErr
	}
	watch.rest()
	readErr := <-replied

	switch verdict := strings.TrimSpace(reply.text.String()); {
	case slices.Contains(slices.Collect(lines(verdict)), "Success"):
		return nil
	case verdict != "":
		return failure("install", verdict)
	case sendErr != nil: // the phone installs nothing short of the stated size
		return broken(ctx, sendErr)
	default:
		return cutOff(broken(ctx, cmp.Or(readErr, io.ErrUnexpectedEOF)))
	}
}
