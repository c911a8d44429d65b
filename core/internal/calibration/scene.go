package calibration

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/tapgate/tapgate/adb"
	"github.com/tapgate/tapgate/adb/screen"
	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/internal/core/calibrate"
	"github.com/tapgate/tapgate/internal/core/transfer"
)

// sceneLife is how long the screen behind a point is kept, to find its control on other phones.
const sceneLife = 180 * 24 * time.Hour

func sceneKey(p calibrate.Point) string {
	return fmt.Sprintf("%x", sha256.Sum256([]byte(strings.ToLower(p.Name)+" "+p.Profile.String())))
}

// concealed returns a tree without its codes, its secrets and what its fields
// hold, which may be a password on show and plays no part in finding a control.
func (b *Book) concealed(ctx context.Context, tree *screen.Tree) *screen.Tree {
	look := adb.Observation{Tree: tree}
	b.opts.Vault.Conceal(ctx, "", &look, nil) // only a picture needs the notifications
	for n := range look.Tree.All() {
		if n.Editable() {
			n.Text = ""
		}
	}
	return look.Tree
}

// Prune strips the words from the screens that are older than maxAge, unless that
// is 0. It conceals all of them anew, since earlier releases kept more. No point changes.
func (b *Book) Prune(ctx context.Context, maxAge time.Duration) error {
	records, err := b.opts.Records.All(ctx, b.scenes.Kind)
	for _, record := range records {
		var scene calibrate.Scene
		if json.Unmarshal(record.Value, &scene) != nil || scene.Tree == nil {
			continue
		}
		scene.Tree = b.concealed(ctx, scene.Tree)
		if age := sceneLife - time.Until(record.Expires); maxAge > 0 && age > maxAge {
			scene.Tree = transfer.Strip(scene.Tree, scene.At)
		}
		pruned, _ := json.Marshal(scene) // it has just been decoded
		if string(pruned) == string(record.Value) {
			continue
		}
		record.Value, record.Version = pruned, record.Version+1
		if failed := b.opts.Records.Put(ctx, record); !errors.Is(failed, core.Conflict) { // it has been marked anew, or forgotten
			err = errors.Join(err, failed)
		}
	}
	return err
}
