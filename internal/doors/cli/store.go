package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tapgate/tapgate/core/store"
	"github.com/tapgate/tapgate/internal/base/homestore"
	"github.com/tapgate/tapgate/internal/store/postgres"
	"github.com/tapgate/tapgate/internal/store/sqlite"
)

// moved is the outcome of `store move`.
type moved struct {
	store.Verification
	Kept string `json:"kept"` // the SQLite file's new path
}

func (p *program) storeCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "store", Short: "Move the home's store into PostgreSQL, or start a new one"}
	cmd.AddCommand(&cobra.Command{
		Use:   "move [URL]",
		Short: "Copy the SQLite store into an empty PostgreSQL database, and verify the copy",
		Long: "Copies requests, journal, screens, grants, tokens and plugin tables, all or nothing, and keeps the SQLite file under another name.\n" +
			"The runtime must be stopped. URL defaults to the config's store; its password can be in PGPASSWORD.",
		Example: "  tapgate stop\n  tapgate store move postgres://tapgate@db-host/tapgate",
		Args:    arguments("[URL]"),
		RunE:    func(cmd *cobra.Command, args []string) error { return p.moveStore(cmd.Context(), args) },
	}, &cobra.Command{
		Use:   "new",
		Short: "Start with an empty store, in place of one that was lost",
		Long: "The runtime refuses to start when its store is missing, empty or damaged. If you have no backup, this lets it start\n" +
			"with no journal, pause, grants, tokens or calibrations. Whatever is left of a SQLite file is kept under another name.",
		RunE: func(*cobra.Command, []string) error { return p.newStore() },
	})
	return cmd
}

const storeIsLocal = "tapgate store works on this machine's home folder; leave out --server"

func (p *program) newStore() error {
	home, cfg, err := p.local(storeIsLocal)
	if err != nil {
		return err
	}
	var kept string
	if err := home.WhileStopped(func() (err error) {
		kept, err = homestore.Forget(string(home), cfg.Store)
		return err
	}); err != nil {
		return err
	}
	said := "The runtime will start with an empty store, and so without any pause."
	if cfg.Store != "" {
		said = "The runtime will take the database in the config as it finds it. If that is empty, there is no pause."
	} else if kept != "" {
		said += " What was left of the old one is kept as " + kept + "."
	}
	return p.print(map[string]string{"kept": kept}, said)
}

func (p *program) moveStore(ctx context.Context, args []string) error {
	home, cfg, err := p.local(storeIsLocal)
	if err != nil {
		return err
	}
	url := append(args, cfg.Store)[0]
	if !strings.HasPrefix(url, "postgres://") && !strings.HasPrefix(url, "postgresql://") {
		return usagef("tapgate store move needs a URL such as postgres://user@host/tapgate, as its argument or under store: in the config")
	}
	var m moved
	if err := home.WhileStopped(func() (err error) {
		m, err = move(ctx, filepath.Join(string(home), sqlite.FileName), url)
		return err
	}); err != nil {
		return err
	}
	lines := []string{fmt.Sprintf("Moved %d requests and %d journal entries, and read every row back. The old store is kept as %s.", m.Requests, m.Entries, m.Kept)}
	if len(m.Problems) > 0 {
		lines = append(append(lines, "The journal was already changed or damaged, and was copied as it is:"), m.Problems...)
	}
	if url != cfg.Store { // the URL is not printed: it may hold a password
		lines = append(lines, fmt.Sprintf("Now put the URL under store: in %s. Until then the runtime will not start.", cfg.Path))
	}
	return p.print(m, strings.Join(lines, "\n"))
}

func move(ctx context.Context, path, url string) (m moved, err error) {
	if _, err := os.Stat(path); err != nil {
		return m, fmt.Errorf("there is no store to move: %w; to use PostgreSQL, put its URL under store: in the config", err)
	}
	from, err := sqlite.Open(ctx, path, "move")
	if err != nil {
		return m, err
	}
	if m.Verification, err = postgres.Import(ctx, url, from); err != nil {
		return m, errors.Join(err, from.Close(), errors.New("The SQLite store is unchanged."))
	}
	if err = from.Close(); err == nil {
		m.Kept, err = sqlite.Retire(path)
	}
	if err != nil {
		return m, fmt.Errorf("the store was copied, but the SQLite file could not be set aside: %w; put the URL under store: in the config before starting tapgate", err)
	}
	return m, nil
}
