package calibration

import (
	"context"
	"errors"
	"strings"

	"github.com/tapgate/tapgate/internal/core/calibrate"
)

// Harmless lists the controls that an operator said only navigate, newest first.
func (b *Book) Harmless(ctx context.Context) (calibrate.Harmless, error) {
	controls, _, err := b.harmless.Get(ctx, pointsKey)
	return append(calibrate.Harmless{}, controls...), err
}

// changeHarmless makes the part of a change that concerns controls. No control
// stays harmless unless the journal says who called it so.
func (b *Book) changeHarmless(ctx context.Context, by string, c calibrate.Change) (undo calibrate.Change, err error) {
	if len(c.Harmless)+len(c.Revoke) == 0 {
		return undo, nil
	}
	if undo, err = apply(ctx, b.harmless, c); err != nil {
		return calibrate.Change{}, err
	}
	var entry []string
	for _, control := range undo.Revoke {
		entry = append(entry, "called harmless: "+calibrate.Describe(control))
	}
	for _, control := range undo.Harmless {
		entry = append(entry, "no longer harmless: "+calibrate.Describe(control))
	}
	if entry == nil {
		return undo, nil
	}
	if err := b.opts.Journal.Note(ctx, by, strings.Join(entry, "; ")); err != nil {
		_, failed := apply(context.WithoutCancel(ctx), b.harmless, calibrate.Change{Revoke: undo.Revoke})
		return calibrate.Change{}, errors.Join(err, failed)
	}
	return undo, nil
}
