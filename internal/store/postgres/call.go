package postgres

import (
	"context"
	"crypto/rand"
	"database/sql"
	"errors"
	"fmt"
	"time"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/store"
	"github.com/tapgate/tapgate/internal/base/wait"
	"github.com/tapgate/tapgate/internal/store/sqlstore"
)

// A call is a row. Its caller inserts it, the callee claims it and then writes
// the outcome, and the caller deletes it. Each step is safe to repeat.

// The outcomes.
const (
	answered   = "answered"
	unanswered = "its reply could not be delivered"
)

// withdrawTimeout bounds how long a caller who has given up is kept waiting.
const withdrawTimeout = 3 * time.Second

var errAnswered = errors.New("the call has been answered")

// Call implements [store.Cluster].
func (n *node) Call(ctx context.Context, runtime string, payload []byte) ([]byte, error) {
	if len(payload) > store.MaxCall {
		return nil, core.Errorf(core.Invalid, "a call to another runtime holds at most %d MB; send less", store.MaxCall>>20)
	}
	callee, err := sqlstore.Select(ctx, n.Store, sqlstore.ScanOne[string], `SELECT term FROM members WHERE runtime = $1`, runtime)
	if err != nil {
		return nil, err
	}
	if len(callee) == 0 {
		return nil, gone(runtime)
	}
	id := rand.Text()
	replied := new(wait.Signal)
	n.waiting.Store(id, replied)
	defer n.waiting.Delete(id)
	// The insert is seen through even if ctx ends, or it could land after the withdrawal.
	sending, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Minute)
	defer cancel()
	err = n.exec(sending, `WITH sent AS (INSERT INTO calls (id, caller, callee, payload) VALUES ($1, $2, $3, COALESCE($4, ''::bytea)) ON CONFLICT DO NOTHING)
		SELECT pg_notify(channel(), $5)`, id, n.currentTerm(), callee[0], payload, onCall+" "+callee[0])
	if sqlState(err) == foreignKeyViolation {
		err = errTakenForDead
	}
	var reply []byte
	if err == nil {
		reply, err = n.await(ctx, replied, id, runtime)
	}
	if unclaimed := n.withdraw(ctx, id); err != nil && !unclaimed {
		return nil, mayHaveRun(ctx, runtime, err)
	}
	return reply, err
}

var errTakenForDead = core.Errorf(core.Unavailable, "this runtime was out of touch with the database for too long")

func gone(runtime string) error {
	return core.Errorf(core.Unavailable, "runtime %s is not running", runtime)
}

// mayHaveRun drops the cause's code, which would say that nothing ran.
func mayHaveRun(ctx context.Context, runtime string, cause error) error {
	if ctx.Err() != nil {
		return fmt.Errorf("the call to runtime %s was cut off (%w): %w", runtime, ctx.Err(), core.ErrUnknown)
	}
	return fmt.Errorf("the call to runtime %s was cut off (%s): %w", runtime, cause.Error(), core.ErrUnknown)
}

type progress struct {
	outcome     string
	reply       []byte
	calleeAlive bool
}

func (n *node) await(ctx context.Context, signal *wait.Signal, id, runtime string) (reply []byte, failure error) {
	err := n.Tail(ctx, signal, func() (bool, error) {
		found, err := sqlstore.Select(ctx, n.Store, func(rows *sql.Rows, p *progress) error { return rows.Scan(&p.outcome, &p.reply, &p.calleeAlive) },
			`SELECT COALESCE(outcome, ''), reply, EXISTS (SELECT FROM members WHERE term = callee) FROM calls WHERE id = $1`, id)
		switch {
		case err != nil:
			return false, err
		case len(found) == 0:
			failure = errTakenForDead
		case found[0].outcome == answered:
			reply = found[0].reply
		case found[0].outcome != "":
			failure = errors.New(found[0].outcome)
		case !found[0].calleeAlive:
			failure = gone(runtime)
		default:
			return false, nil
		}
		return false, errAnswered
	})
	if errors.Is(err, errAnswered) {
		return reply, failure
	}
	return nil, err
}

// withdraw deletes a call, and reports whether it is certain that nobody had claimed it.
func (n *node) withdraw(ctx context.Context, id string) bool {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), withdrawTimeout)
	defer cancel()
	found, err := sqlstore.Select(ctx, n.Store, func(rows *sql.Rows, unclaimed *bool) error { return rows.Scan(unclaimed, new(any)) },
		`DELETE FROM calls WHERE id = $1 RETURNING claim IS NULL, CASE WHEN outcome IS NULL THEN pg_notify(channel(), $2 || callee) END`,
		id, onWithdrawn+" ")
	return err == nil && len(found) == 1 && found[0]
}
