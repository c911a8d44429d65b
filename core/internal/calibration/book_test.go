package calibration_test

import (
	"context"
	"errors"
	"testing"

	"github.com/tapgate/tapgate/adb"
	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/internal/calibration"
	"github.com/tapgate/tapgate/core/internal/storetest"
	"github.com/tapgate/tapgate/core/store"
	"github.com/tapgate/tapgate/internal/core/calibrate"
)

type fullJournal struct{ store.Journal }

func (fullJournal) Note(context.Context, string, string) error { return errors.New("disk full") }

func TestNoControlIsHarmlessUnlessTheJournalSaysWhoCalledItSo(t *testing.T) {
	s := storetest.Open(t)
	control := core.ControlKey{App: "com.example.shop", Input: adb.Tap, Label: "Frobnicate"}
	for _, journal := range []store.Journal{fullJournal{s}, s} {
		book := calibration.New(calibration.Options{Records: s, Journal: journal, Changed: func() {}})
		_, refused := book.Change(t.Context(), "kim", calibrate.Change{Harmless: calibrate.Harmless{control}})
		harmless, err := book.Harmless(t.Context())
		if journalled := journal == store.Journal(s); err != nil || (refused == nil) != journalled || harmless.Has(control) != journalled {
			t.Errorf("journalled: %v; the change gave %v, and the book holds %v (%v)", journalled, refused, harmless, err)
		}
	}
}
