package fleet

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/tapgate/tapgate/core/store"
	"github.com/tapgate/tapgate/internal/store/kv"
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

// identities gives each piece of hardware an ID of its own.
type identities struct {
	claims kv.Bucket[claim]
	// assigning is held from choosing a link's ID until the link has joined that phone.
	assigning sync.Mutex

	mu   sync.Mutex
	left map[string]time.Time // when the holder of each ID was last known to be there
}

func newIdentities(records store.Records) *identities {
	return &identities{claims: kv.Bucket[claim]{Records: records, Kind: "phone"}, left: map[string]time.Time{}}
}

// load takes every phone of an earlier runtime to have left just now.
func (ids *identities) load(ctx context.Context) {
	claims, _ := ids.claims.All(ctx) // without the store, no request is recovered either
	for _, c := range claims {
		ids.leave(c.ID)
	}
}

func (ids *identities) leave(id string) {
	ids.mu.Lock()
	defer ids.mu.Unlock()
	ids.left[id] = time.Now()
}

func (ids *identities) leftWithin(id string, d time.Duration) bool {
	ids.mu.Lock()
	defer ids.mu.Unlock()
	return time.Since(ids.left[id]) < d
}

// assign returns the first available of: the IDs that this hardware had before,
// its serial, and the serial with a number.
func (ids *identities) assign(ctx context.Context, serial, hardware string, hasTwin bool, available func(id string) bool) string {
	candidates := ids.former(ctx, serial, hardware)
	if !hasTwin { // twins that arrive together both get a number: their serial names neither
		candidates = append(candidates, serial)
	}
	for _, id := range candidates {
		if available(id) && ids.claim(ctx, id, hardware) {
			return id
		}
	}
	for n := 1; ; n++ {
		if id := fmt.Sprintf("%s#%d", serial, n); available(id) && ids.claim(ctx, id, hardware) {
			return id
		}
	}
}

// former lists the IDs that this hardware holds. Clones that cannot be told
// apart hold several, so that of its own serial comes first.
func (ids *identities) former(ctx context.Context, serial, hardware string) (held []string) {
	claims, _ := ids.claims.All(ctx) // without the store, the serial has to do
	for _, c := range claims {
		switch {
		case hardware == "" || c.Hardware != hardware:
		case c.ID == serial:
			held = slices.Insert(held, 0, c.ID)
		default:
			held = append(held, c.ID)
		}
	}
	return held
}

// claim reports whether the ID is this hardware's, and renews it. Hardware
// that will not say who it is goes by its serial alone.
func (ids *identities) claim(ctx context.Context, id, hardware string) bool {
	err := ids.claims.Update(ctx, id, time.Now().Add(claimLife), func(c *claim) error {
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
