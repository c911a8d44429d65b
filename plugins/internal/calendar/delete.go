package calendar

import (
	"context"
	"errors"
	"slices"

	"github.com/tapgate/tapgate/adb"
	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/plugins/appkit"
	"github.com/tapgate/tapgate/plugins/internal/kit/system"
)

func remove(s *appkit.Session, p eventParams) (appkit.Plan, error) {
	e, err := find(s, p, system.Zone(s))
	if err != nil {
		return appkit.Plan{}, err
	}
	plan := e.plan("Delete " + e.String())
	plan.Run = func() (core.Result, error) {
		s.Commit(func(ctx context.Context) error { return e.remove(ctx, s.Device()) })
		s.Confirm(func() error {
			if e.series && eventRow(s, e.row["_id"]) != nil || !e.series && e.stillShown(s) {
				return errors.New("the agenda still shows the event")
			}
			return nil
		})
		return appkit.Say("Deleted %s.", e)
	}
	return plan, nil
}

func (e stored) remove(ctx context.Context, phone *adb.Device) (err error) {
	cancel := adb.Number("eventStatus", canceled)
	switch {
	case e.needsException():
		_, err = e.addException(ctx, phone, cancel)
	case isException(e.row): // without its row, the occurrence that it replaced would be back
		_, err = phone.Update(ctx, eventsURI, e.where(), []adb.Value{cancel})
	default:
		_, err = phone.Delete(ctx, eventsURI, e.where())
	}
	return err
}

func (e stored) stillShown(s *appkit.Session) bool {
	return slices.ContainsFunc(occurrences(s, e.shown.begin, e.shown.end), e.shown.is)
}
