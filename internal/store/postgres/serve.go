package postgres

import (
	"context"
	"crypto/rand"
	"database/sql"
	"errors"
	"sync"
	"time"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/store"
	"github.com/tapgate/tapgate/internal/store/sqlstore"
)

type handler = func(ctx context.Context, from string, payload []byte) []byte

type call struct {
	id, from string
	payload  []byte
}

// server is one run of Serve.
type server struct {
	*node
	handle  handler
	running sync.Map // call's ID to its context.CancelFunc
	work    sync.WaitGroup
}

// Serve implements [store.Cluster].
func (n *node) Serve(ctx context.Context, handle handler) error {
	s := &server{node: n, handle: handle}
	defer s.work.Wait()
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	s.work.Go(func() { _ = n.Tail(ctx, &n.withdrawn, func() (bool, error) { return false, s.cancelWithdrawn(ctx) }) })
	claim := rand.Text()
	return n.Tail(ctx, &n.called, func() (bool, error) {
		// A claim is used until it is known to have worked, so that a lost acknowledgement strands no call.
		calls, err := sqlstore.Select(ctx, n.Store, func(rows *sql.Rows, c *call) error { return rows.Scan(&c.id, &c.from, &c.payload) },
			`UPDATE calls SET claim = $2 FROM members WHERE term = caller AND callee = $1 AND (claim IS NULL OR claim = $2)
			RETURNING id, runtime, payload`, n.currentTerm(), claim)
		if err != nil {
			return false, err
		}
		claim = rand.Text()
		for _, c := range calls {
			s.start(ctx, c)
		}
		return false, nil
	})
}

func (s *server) start(serving context.Context, c call) {
	ctx, cancel := context.WithCancel(serving)
	s.running.Store(c.id, cancel)
	s.withdrawn.Fire() // in case that news came between the claim and now
	s.work.Go(func() {
		defer cancel()
		reply := s.handle(ctx, c.from, c.payload)
		s.running.Delete(c.id)
		if len(reply) > store.MaxCall || s.answer(serving, c.id, answered, reply) != nil {
			_ = s.answer(serving, c.id, unanswered, nil) // failing that, the caller finds out when this runtime leaves
		}
	})
}

// answer outlasts any outage while the server runs, and tries briefly once it has stopped.
func (s *server) answer(serving context.Context, id, outcome string, reply []byte) error {
	ctx, cancel := context.WithCancel(context.WithoutCancel(serving))
	defer cancel()
	defer context.AfterFunc(serving, func() { time.AfterFunc(withdrawTimeout, cancel) })()
	for {
		err := s.exec(ctx, `WITH done AS (UPDATE calls SET outcome = $2, reply = $3 WHERE id = $1 AND outcome IS NULL)
			SELECT pg_notify(channel(), $4)`, id, outcome, reply, onReply+" "+id)
		if !errors.Is(err, core.Unavailable) || serving.Err() != nil {
			return err
		}
		time.Sleep(sqlstore.RetryEvery)
	}
}

func (s *server) cancelWithdrawn(ctx context.Context) error {
	var ids []string
	for id := range s.running.Range {
		ids = append(ids, id.(string))
	}
	if len(ids) == 0 {
		return nil
	}
	withdrawn, err := sqlstore.Select(ctx, s.Store, sqlstore.ScanOne[string],
		`SELECT id FROM unnest($1::text[]) id WHERE NOT EXISTS (SELECT FROM calls c WHERE c.id = id.id)`, ids)
	for _, id := range withdrawn {
		if cancel, ok := s.running.Load(id); ok {
			cancel.(context.CancelFunc)()
		}
	}
	return err
}
