package scanner

import (
	"bytes"
	"crypto/rand"
	"crypto/sha256"
	"encoding/json"
	"time"

	"github.com/nats-io/nats.go"
)

const (
	beatSubject  = "skillbus.commands.scanners"
	beatInterval = time.Second
	// goneAfter is how many beats a scanner may miss before others take its share.
	goneAfter = 3
	// abandonedAfter is how many beats the rules in force may go without a scanner.
	abandonedAfter = 10
)

// heartbeat says that a scanner is there, and which rules it has.
type heartbeat struct {
	ID      string `json:"id"`
	Rules   string `json:"rules"`
	Leaving bool   `json:"leaving,omitempty"`
}

// peers shares the skills out among the scanners that have the same rules. They
// need not agree: a version that two of them scan is still recorded once.
type peers struct {
	conn  *nats.Conn
	sub   *nats.Subscription
	beats chan *nats.Msg
	self  heartbeat

	// now counts this scanner's own beats as they come back, so that an outage of
	// NATS makes nobody look gone.
	now   int
	heard map[string]int // when each peer with these rules last beat
	// inForceSeen is when the rules inForce began, or a scanner last had them.
	inForce     string
	inForceSeen int
}

func joinPeers(conn *nats.Conn, rules string) (p *peers, err error) {
	p = &peers{conn: conn, beats: make(chan *nats.Msg, 1024), self: heartbeat{ID: rand.Text(), Rules: rules}, heard: map[string]int{}}
	if p.sub, err = conn.ChanSubscribe(beatSubject, p.beats); err != nil {
		return nil, err
	}
	p.beat()
	return p, nil
}

func (p *peers) beat() {
	// Beats that were kept through an outage would all come back at once.
	if p.conn.IsConnected() {
		body, _ := json.Marshal(p.self)
		_ = p.conn.Publish(beatSubject, body) // The next beat makes up for a lost one.
	}
}

func (p *peers) leave() {
	_ = p.sub.Unsubscribe() // The connection may have closed first.
	p.self.Leaving = true
	p.beat()
}

// onHeartbeat reports whether a beat changes the shares.
func (p *peers) onHeartbeat(msg *nats.Msg) (peersChanged bool) {
	var from heartbeat
	if json.Unmarshal(msg.Data, &from) != nil {
		return false
	}
	if from.Rules == p.inForce {
		p.inForceSeen = p.now
	}
	before := len(p.heard)
	switch {
	case from.ID == p.self.ID:
		p.now++
		for id, at := range p.heard {
			if p.now-at > goneAfter {
				delete(p.heard, id)
			}
		}
	case from.Leaving:
		delete(p.heard, from.ID)
	case from.Rules == p.self.Rules:
		if _, known := p.heard[from.ID]; !known {
			p.announce()
		}
		p.heard[from.ID] = p.now
	}
	return len(p.heard) != before
}

// announce beats at once, so that a new peer need not wait. The extra beat must not
// count as time passing.
func (p *peers) announce() {
	p.now--
	p.beat()
}

// isMine gives each skill to one scanner, by rendezvous hashing.
func (p *peers) isMine(skill string) bool {
	for id := range p.heard {
		mine, theirs := sha256.Sum256([]byte(p.self.ID+skill)), sha256.Sum256([]byte(id+skill))
		if bytes.Compare(theirs[:], mine[:]) > 0 {
			return false
		}
	}
	return true
}

// abandoned reports whether no scanner has had the rules in force for a while.
func (p *peers) abandoned(inForce string) bool {
	if inForce != p.inForce {
		p.inForce, p.inForceSeen = inForce, p.now
	}
	return p.now-p.inForceSeen > abandonedAfter
}
