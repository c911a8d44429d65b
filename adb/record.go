package adb

import (
	"context"
	"errors"
	"strconv"
	"time"
)

const (
	// RecordingPath is where the last screen recording lies on the phone.
	RecordingPath = "/data/local/tmp/tapgate-recording.mp4"
	// maxRecording is the longest that every release of Android will record.
	maxRecording = 3 * time.Minute
)

// Recording is the state of the screen recorder.
type Recording struct {
	Running bool `json:"running"`
	// Started is zero if nothing has been recorded since the phone connected.
	Started time.Time `json:"started,omitzero"`
}

// recording is one run of screenrecord. It lives as long as its stream does.
type recording struct {
	started time.Time
	done    chan struct{}
	err     error // set before done closes
}

// StartRecording records the screen to [RecordingPath], without sound, until
// [Device.StopRecording] or the limit. It replaces the last recording, and is a
// Commit, since nothing in a video can be masked.
func (d *Device) StartRecording(ctx context.Context, limit time.Duration) error {
	if limit < time.Second || limit > maxRecording {
		return invalid("a recording lasts from 1 to %.0f seconds", maxRecording.Seconds())
	}
	return d.do(ctx, commits("Record the screen for up to %v", limit), func(ctx context.Context) error {
		r := &recording{started: time.Now(), done: make(chan struct{})}
		if last := d.phone.recording.Load(); last != nil && !closed(last.done) || !d.phone.recording.CompareAndSwap(last, r) {
			return errors.New("the screen is being recorded already; stop that first")
		}
		if err := d.startRecorder(ctx, r, limit); err != nil {
			r.err = err
			close(r.done)
			return err
		}
		// The file appears once the encoder has started.
		_, err := await(ctx, time.Second, func() (bool, error) {
			if closed(r.done) {
				return true, r.err
			}
			_, err := d.stat(ctx, RecordingPath)
			return err == nil, nil
		})
		if closed(r.done) {
			return r.err
		}
		return cutOff(err)
	})
}

func (d *Device) startRecorder(ctx context.Context, r *recording, limit time.Duration) error {
	if err := d.change(ctx, "rm", "-f", RecordingPath); err != nil {
		return err
	}
	line := command("screenrecord", "--time-limit", strconv.Itoa(int(limit.Seconds())), RecordingPath)
	go func() {
		defer close(r.done)
		_, r.err = d.checked(context.WithoutCancel(ctx), job{line: line, timeout: limit + callTimeout})
	}()
	return nil
}

// StopRecording ends the recording, and returns once its file is complete.
func (d *Device) StopRecording(ctx context.Context) error {
	return d.do(ctx, acts("Stop recording the screen"), func(ctx context.Context) error {
		r := d.phone.recording.Load()
		if r == nil {
			return errors.New("the screen is not being recorded")
		}
		if !closed(r.done) {
			// One signal finishes the file, and a second would spoil it. The pattern
			// matches neither another tool's recorder nor the shell that runs this.
			if _, err := d.run(ctx, job{line: command("pkill", "-INT", "-f", "^screenrecord .*"+RecordingPath), changes: true}); err != nil {
				return err
			}
		}
		ctx, cancel := withTimeout(ctx, callTimeout)
		defer cancel()
		select {
		case <-r.done:
			return r.err
		case <-ctx.Done():
			return cutOff(context.Cause(ctx))
		}
	})
}

// Recording reports whether [Device.StartRecording] is still at work.
func (d *Device) Recording(ctx context.Context) (Recording, error) {
	return get(ctx, d, reads("Check the screen recorder"), func(context.Context) (Recording, error) {
		if r := d.phone.recording.Load(); r != nil {
			return Recording{Running: !closed(r.done), Started: r.started}, nil
		}
		return Recording{}, nil
	})
}

func closed(c <-chan struct{}) bool {
	select {
	case <-c:
		return true
	default:
		return false
	}
}
