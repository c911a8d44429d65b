package postgres

import (
	"context"
	"crypto/rand"
	"errors"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/internal/base/wait"
	"github.com/tapgate/tapgate/internal/store/sqlstore"
)

// A session is the one connection that holds a runtime's advisory lock and hears its notifications.

// A notification starts with one of these words. The first two are tables, whose triggers send them.
const (
	onJournal   = "head"
	onMembers   = "members"
	onCall      = "call"      // callee's term
	onWithdrawn = "withdrawn" // callee's term
	onReply     = "reply"     // call's ID
	onBroadcast = "broadcast" // message in base64, sender
)

// nameLock is the key of the advisory lock on the name $1.
const nameLock = `hashtextextended(channel() || $1::text, 0)`

func (n *node) connect(ctx context.Context) (*pgx.Conn, error) {
	config := n.config.Copy()
	config.OnNotification = func(_ *pgconn.PgConn, note *pgconn.Notification) { n.notified(note.Payload) }
	return pgx.ConnectConfig(ctx, config)
}

// join takes this runtime's name, or takes it back.
func (n *node) join(ctx context.Context, conn *pgx.Conn) error {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	// The server ends a session that falls silent, and so frees the lock of a
	// host that lost power. A process that was just killed needs a moment to lose its own.
	var channel string
	err := conn.QueryRow(ctx, `SELECT channel() FROM set_config('idle_session_timeout', $1, false) a, set_config('lock_timeout', $2, false) b`,
		milliseconds(max(n.grace, timeout)), milliseconds(min(n.grace, timeout/4))).Scan(&channel)
	if err != nil {
		return err
	}
	term := n.currentTerm()
	_, err = conn.Exec(ctx, `SELECT pg_advisory_lock(`+nameLock+`)`, n.name)
	held := sqlState(err) == lockTimeout
	if err != nil && !held {
		return err
	}
	var holder string
	if err := conn.QueryRow(ctx, `SELECT COALESCE(max(term), '') FROM members WHERE runtime = $1`, n.name).Scan(&holder); err != nil {
		return err
	}
	switch {
	case term == "" && held, term != "" && holder != "" && holder != term:
		return core.Errorf(core.Conflict, "another tapgate is using this store under the name %s; "+
			"if its home folder is a copy of this one, delete runtime.id from the copy", n.name)
	case held:
		return errors.New("the server has yet to end this runtime's last session")
	}
	if _, err := conn.Exec(ctx, `LISTEN `+pgx.Identifier{channel}.Sanitize()); err != nil || term != "" && holder == term {
		return err
	}
	return n.beginTerm(ctx, conn)
}

// beginTerm ends whatever calls were made by or to an earlier holder of the name.
func (n *node) beginTerm(ctx context.Context, conn *pgx.Conn) error {
	term := rand.Text()
	n.mu.Lock()
	n.term = term
	n.mu.Unlock()
	var batch pgx.Batch // one transaction
	batch.Queue(`DELETE FROM members WHERE runtime = $1`, n.name)
	batch.Queue(`INSERT INTO members (runtime, term, lock) VALUES ($1, $2, `+nameLock+`)`, n.name, term)
	return conn.SendBatch(ctx, &batch).Close()
}

func (n *node) currentTerm() string {
	n.mu.Lock()
	defer n.mu.Unlock()
	return n.term
}

// keepSession keeps a session until ctx ends or another process takes the name.
func (n *node) keepSession(ctx context.Context, conn *pgx.Conn) {
	for conn != nil {
		n.listen(ctx, conn)
		parting, cancel := context.WithTimeout(context.Background(), timeout)
		if ctx.Err() != nil { // if this fails, the others find out after the grace period
			_, _ = conn.Exec(parting, `DELETE FROM members WHERE term = $1`, n.currentTerm())
		}
		_ = conn.Close(parting)
		cancel()
		conn = n.rejoin(ctx)
	}
}

// listen hears notifications and looks for the dead, until the connection or ctx ends.
func (n *node) listen(ctx context.Context, conn *pgx.Conn) {
	absent := absences{}
	for ctx.Err() == nil {
		if err := n.removeAbsent(conn, absent); err != nil {
			return
		}
		idle, cancel := context.WithTimeout(ctx, min(n.grace/5, time.Second))
		var err error
		for err == nil {
			err = conn.PgConn().WaitForNotification(idle)
		}
		cancel()
		if conn.IsClosed() {
			return
		}
	}
}

// rejoin returns nil if there will be no other session.
func (n *node) rejoin(ctx context.Context) *pgx.Conn {
	for ctx.Err() == nil {
		conn, err := n.connect(ctx)
		if err == nil {
			if err = n.join(ctx, conn); err == nil {
				n.catchUp()
				return conn
			}
			_ = conn.Close(ctx)
		}
		if errors.Is(err, core.Conflict) {
			n.Halt(core.Errorf(core.Forbidden, "%v, then restart tapgate", err)) // no lost race, to be tried again
			return nil
		}
		_ = wait.Sleep(ctx, sqlstore.RetryEvery/2) // the loop sees its end
	}
	return nil
}

// notified never blocks.
func (n *node) notified(payload string) {
	kind, about, _ := strings.Cut(payload, " ")
	switch {
	case kind == onJournal:
		n.Appended.Fire()
	case kind == onMembers:
		n.recheckMembers()
	case kind == onCall && about == n.currentTerm():
		n.called.Fire()
	case kind == onWithdrawn && about == n.currentTerm():
		n.withdrawn.Fire()
	case kind == onReply:
		if replied, ok := n.waiting.Load(about); ok {
			replied.(*wait.Signal).Fire()
		}
	case kind == onBroadcast:
		n.deliver(about)
	}
}

// catchUp stands in for the notifications that came while there was no session.
func (n *node) catchUp() {
	n.Appended.Fire()
	n.called.Fire()
	n.recheckMembers()
	n.mu.Lock()
	defer n.mu.Unlock()
	for l := range n.listeners {
		l.lose()
	}
}

func milliseconds(d time.Duration) string { return strconv.FormatInt(d.Milliseconds(), 10) }
