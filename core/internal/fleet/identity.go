package fleet

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"
)

// claimLife is how long after it was last plugged in a phone keeps its ID.
const claimLife = 90 * 24 * time.Hour

// claim ties an ID to a piece of hardware, for every runtime on the store.
type claim struct {
	ID string `json:"id"`
	// Hardware is empty while the phone has never said who it is.
	Hardware string `json:"hardware"`
}

var errClaimed = errors.New("the ID belongs to another phone")

// recallClaims takes every phone of an earlier runtime to have left just now.
func (f *Fleet) recallClaims(ctx context.Context) {
	claims, _ := f.claims.All(ctx) // without the store, no request is recovered either
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, c := range claims {
		f.left[c.ID] = time.Now()
	}
}

// identify asks a new link who it is, and gives it its phone.
func (f *Fleet) identify(ctx context.Context, l *link) {
	vitals := introduce(ctx, l.rig)
	f.await(ctx, func() bool { return !f.awaitsCable(l) })
	if ctx.Err() != nil {
		return
	}
	f.naming.Lock()
	defer f.naming.Unlock()
	id := f.claimID(ctx, l, vitals.hardware)
	f.change(func() {
		if !slices.Contains(l.server.links, l) {
			return
		}
		p := f.phones[id]
		if p == nil {
			p = &Phone{fleet: f, id: id}
			f.phones[id] = p
		}
		l.phone, l.vitals, p.links = p, vitals, append(p.links, l)
		l.stateRead, l.batteryRead = time.Now(), time.Now()
	})
}

// awaitsCable reports that a cable which may lead to the same phone has yet to
// answer. The cable goes first, since a serial makes a better ID than an address.
func (f *Fleet) awaitsCable(l *link) bool {
	for other := range f.links() {
		if l.entry.Wireless() && !other.entry.Wireless() && other.unidentified() && other.entry.Model == l.entry.Model {
			return true
		}
	}
	return false
}

// claimID returns the ID that this hardware had before, else its serial, else
// the serial with the first free number.
func (f *Fleet) claimID(ctx context.Context, l *link, hardware string) string {
	for _, id := range f.formerIDs(ctx, l, hardware) {
		if f.mayJoin(id, l, hardware) && f.claim(ctx, id, hardware) {
			return id
		}
	}
	// Twins that arrive together both get a number: their serial names neither.
	n := 0
	if f.hasTwin(l) {
		n = 1
	}
	for ; ; n++ {
		id := l.entry.Serial
		if n > 0 {
			id = fmt.Sprintf("%s#%d", id, n)
		}
		if f.mayJoin(id, l, hardware) && f.claim(ctx, id, hardware) {
			return id
		}
	}
}

// formerIDs lists the IDs that this hardware holds. Clones that cannot be told
// apart hold several, so that of the link's own serial comes first.
func (f *Fleet) formerIDs(ctx context.Context, l *link, hardware string) []string {
	claims, _ := f.claims.All(ctx) // without the store, the serial has to do
	var ids []string
	for _, c := range claims {
		switch {
		case hardware == "" || c.Hardware != hardware:
		case c.ID == l.entry.Serial:
			ids = slices.Insert(ids, 0, c.ID)
		default:
			ids = append(ids, c.ID)
		}
	}
	return ids
}

// claim reports whether the ID is this hardware's, and renews it. Hardware
// that will not say who it is, is taken at its serial's word.
func (f *Fleet) claim(ctx context.Context, id, hardware string) bool {
	err := f.claims.Update(ctx, id, time.Now().Add(claimLife), func(c *claim) error {
		switch {
		case c.Hardware == "":
			*c = claim{ID: id, Hardware: hardware}
		case hardware != "" && c.Hardware != hardware:
			return errClaimed
		}
		return nil
	})
	return !errors.Is(err, errClaimed)
}

// mayJoin reports whether l can lead to the phone with that ID. A phone has
// one cable at most, and only one that says who it is can have two links.
func (f *Fleet) mayJoin(id string, l *link, hardware string) bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	p := f.phones[id]
	if p == nil || !p.present() {
		return true
	}
	used := p.link()
	return hardware != "" && hardware == used.vitals.hardware && (l.entry.Wireless() || used.entry.Wireless())
}

func (f *Fleet) hasTwin(l *link) bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	for other := range f.links() {
		if other != l && other.entry.Ready() && other.entry.Serial == l.entry.Serial {
			return true
		}
	}
	return false
}
