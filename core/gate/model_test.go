package gate_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/door"
)

var modelSeeds = flag.Int("seeds", 3, "how many seeds TestEveryCommitWasApprovedAsItRan tries")

// Two agents, an operator, edits, screen changes, failing writes and restarts,
// in random order. Every commit that reaches the phone must have been approved,
// once, for the parameters and the screen content that it hit.
func TestEveryCommitWasApprovedAsItRan(t *testing.T) {
	for seed := range uint64(*modelSeeds) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			m := &model{
				chatLab: startChat(t, allowAct), random: rand.New(rand.NewPCG(seed, 1)),
				codes: map[string]string{}, approvals: map[approval]string{},
			}
			moves := []func(){
				m.tapSend, m.tapSend, m.pay, m.typeDraft, m.openChat, m.look, m.look, m.changeScreen, m.changeScreen,
				m.approve, m.approve, m.approve, m.approve, m.edit, m.deny, m.failWrites, m.togglePause, m.restart,
			}
			for range 90 {
				pick(m, moves...)()
				m.check()
			}
			if m.paused {
				m.togglePause()
				m.check()
			}
			if v, err := m.Operator.Verify(t.Context()); err != nil || len(v.Problems) > 0 || m.checked == 0 {
				t.Errorf("%d commits ran, and the journal gives %+v, %v", m.checked, v, err)
			}
		})
	}
}

type model struct {
	chatLab
	random *rand.Rand
	paused bool
	// codes holds the secret that goes with each recipient, which the journal does not show.
	codes map[string]string
	// approvals holds what the operator was shown for each that has not been used.
	approvals map[approval]string
	checked   int // effects
}

type approval struct {
	id       string
	revision int
}

func pick[T any](m *model, choices ...T) T { return choices[m.random.IntN(len(choices))] }

// propose ignores a refusal: the store may be failing.
func (m *model) propose(capability, params string) {
	agent := m.agent(pick(m, "a", "b"), "1")
	req, err := agent.Propose(m.t.Context(), door.Proposal{Capability: capability, Params: json.RawMessage(params), Detached: true})
	m.t.Logf("%s proposes %s %s: %s is %s %s %v", req.Agent, capability, params, req.ID, req.State, req.Error, err)
}

func (m *model) payment() string {
	to := fmt.Sprint("payee", len(m.codes))
	m.codes[to] = fmt.Sprint("secret-", m.random.Int())
	return fmt.Sprintf(`{"to":%q,"code":%q}`, to, m.codes[to])
}

func (m *model) tapSend()  { m.propose("lab.tap", send) }
func (m *model) pay()      { m.propose("chat.pay", m.payment()) }
func (m *model) look()     { m.propose("lab.look", "{}") }
func (m *model) openChat() { m.propose("chat.open", `{"to":"`+pick(m, "Alice", "Boss")+`"}`) }

func (m *model) typeDraft() {
	m.propose("lab.tap", `{"x":60,"y":750}`)
	m.check()
	m.propose("lab.type", `{"text":"`+pick(m, "yes", "no")+`"}`)
}

func (m *model) changeScreen() {
	change := pick(m, []string{"to", pick(m, "Alice", "Landlord")}, []string{"amount", pick(m, "€25", "€26", "€2,600")}, []string{"status", pick(m, "online", "typing…")})
	m.t.Log("the screen shows", change)
	m.show(change...)
}

func (m *model) failWrites() { pick(m, &m.faults.refusals, &m.faults.lostAnswers).Store(1) }

func (m *model) togglePause() {
	m.paused = !m.paused
	m.must(m.Operator.Pause(m.t.Context(), m.paused))
}

func (m *model) restart() {
	m.t.Log("restart")
	m.faults.refusals.Store(0)
	m.faults.lostAnswers.Store(0)
	m.Restart()
}

// pending calls f with one of the requests that wait, if there are any.
func (m *model) pending(f func(core.Request) error) {
	waiting, err := m.Operator.Requests(m.t.Context(), core.Query{States: []core.State{core.Pending}})
	if m.must(err); len(waiting) > 0 {
		req := pick(m, waiting...)
		m.t.Logf("the operator acts on %s at revision %d: %v", req.ID, req.Revision, f(req))
	}
}

func (m *model) approve() {
	m.pending(func(req core.Request) error {
		m.approvals[approval{req.ID, req.Revision}] = m.shown(req) // a failed approval may have been written
		_, err := m.Operator.Decide(m.t.Context(), door.Verdict{ID: req.ID, Revision: req.Revision, Approve: true})
		return err
	})
}

func (m *model) deny() {
	m.pending(func(req core.Request) error {
		_, err := m.Operator.Decide(m.t.Context(), door.Verdict{ID: req.ID})
		return err
	})
}

func (m *model) edit() {
	m.pending(func(req core.Request) error {
		params := send
		if req.Capability == "chat.pay" {
			params = m.payment()
		}
		_, err := m.Operator.Edit(m.t.Context(), door.Edit{ID: req.ID, Revision: req.Revision, Params: json.RawMessage(params)})
		return err
	})
}

// shown is what a request tells the operator that it would do.
func (m *model) shown(req core.Request) string {
	if req.Capability == "chat.pay" {
		var p payParams
		m.must(json.Unmarshal(req.Params, &p))
		return fmt.Sprint(map[string]string{"to": p.To, "code": m.codes[p.To]})
	}
	snapshot, err := m.Operator.Snapshot(m.t.Context(), req.ID)
	m.must(err)
	seen := map[string]string{"draft": strings.TrimSuffix(strings.Join(req.Drafts(snapshot.Tree), ""), "Message")} // an empty field shows its hint
	for n := range snapshot.Tree.All() {
		if field := map[string]string{"header": "to", "line": "amount"}[n.ID()]; field != "" {
			seen[field] = n.Text
		}
	}
	return fmt.Sprint(seen)
}

// check waits for the runtime to come to rest, and gives each new commit the approval that it used.
func (m *model) check() {
	busy := []core.State{core.Running}
	if !m.paused {
		busy = append(busy, core.Approved)
	}
	for {
		open, err := m.Operator.Requests(m.t.Context(), core.Query{States: busy})
		if m.must(err); len(open) == 0 {
			break
		}
		m.Until(func(r core.Request) bool { return r.ID == open[0].ID && !slices.Contains(busy, r.State) }, open[0])
	}
	for _, effect := range m.Phone.Effects()[m.checked:] {
		m.checked++
		for _, a := range slices.Collect(maps.Keys(m.approvals)) {
			req, err := m.Operator.Request(m.t.Context(), a.id)
			if m.must(err); req.Ran && req.Revision == a.revision && m.approvals[a] == fmt.Sprint(effect.Fields) {
				delete(m.approvals, a)
				effect.Kind = ""
				break
			}
		}
		if effect.Kind != "" {
			m.t.Fatalf("the phone %s %v, and the unused approvals are %v", effect.Kind, effect.Fields, m.approvals)
		}
	}
}
