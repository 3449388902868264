package compat

import (
	"net"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/posydb/posy/server"
	"github.com/posydb/posy/server/internal/resp"
	"github.com/posydb/posy/server/internal/transcript"
)

// TestPushes plays testdata/pushes.txt on posy and on Redis, and compares what
// each connection has received after each step.
func TestPushes(t *testing.T) {
	text, err := os.ReadFile("testdata/pushes.txt")
	if err != nil {
		t.Fatal(err)
	}
	addrs := [2]string{startPosy(t, server.Options{}).Addr(), startRedis(t)}
	for _, scenario := range strings.Split(string(text), "\n== ")[1:] {
		name, steps, _ := strings.Cut(strings.TrimSpace(scenario), "\n")
		t.Run(name, func(t *testing.T) {
			stages := setStages(t, addrs, steps)
			for step := range strings.SplitSeq(steps, "\n") {
				if posy, redis := stages[0].play(step), stages[1].play(step); posy != redis {
					t.Errorf("%s\nposy:%s\nRedis:%s", step, posy, redis)
				}
			}
		})
	}
}

// A stage is one server's side of a scenario.
type stage struct {
	t      *testing.T
	actors []*actor
	ids    *strings.Replacer
}

type actor struct {
	*transcript.Conn
	name       byte
	id         int64
	away, gone bool // away is waiting for a reply
}

// setStages gives each actor the same id on both servers, so that replies may contain it.
func setStages(t *testing.T, addrs [2]string, steps string) (stages [2]stage) {
	names := []byte{'.'} // the stage's own
	for step := range strings.SplitSeq(steps, "\n") {
		if !slices.Contains(names, step[0]) {
			names = append(names, step[0])
		}
	}
	var ids []string
	for _, name := range names {
		pair := [2]*actor{newActor(t, addrs[0], name), newActor(t, addrs[1], name)}
		for pair[0].id != pair[1].id {
			behind := 0
			if pair[1].id < pair[0].id {
				behind = 1
			}
			pair[behind] = newActor(t, addrs[behind], name)
		}
		ids = append(ids, "@"+string(name), strconv.FormatInt(pair[0].id, 10))
		for i, a := range pair {
			stages[i].actors = append(stages[i].actors, a)
		}
	}
	for i := range stages {
		s := &stages[i]
		s.t, s.ids = t, strings.NewReplacer(ids...)
		s.ask("FLUSHALL")
		t.Cleanup(func() { s.ask("CLIENT KILL SKIPME yes") })
	}
	return stages
}

func newActor(t *testing.T, addr string, name byte) *actor {
	socket, err := new(net.Dialer).DialContext(t.Context(), "tcp", addr)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = socket.Close() })
	a := &actor{Conn: transcript.NewConn(socket), name: name}
	if name < 'a' {
		_, _ = a.Do("HELLO", "3") // a failure shows below
	}
	id, err := a.Do("CLIENT", "ID")
	if err != nil {
		t.Fatal(err)
	}
	a.id = id.Int
	return a
}

func (s *stage) ask(line string) string {
	reply, err := s.actors[0].Ask(line)
	if err != nil {
		s.t.Fatalf("%s: %v", line, err)
	}
	return reply
}

func (s *stage) await(line string, holds func(reply string) bool) {
	for deadline := time.Now().Add(30 * time.Second); !holds(s.ask(line)); time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			s.t.Fatalf("gave up waiting: %s gives %s", line, s.ask(line))
		}
	}
}

// play returns all that a step has brought to any actor.
func (s *stage) play(step string) (received string) {
	sender := s.actors[slices.IndexFunc(s.actors, func(a *actor) bool { return a.name == step[0] })]
	mark, commands := step[1], s.ids.Replace(strings.TrimSpace(step[2:]))
	for command := range strings.SplitSeq(commands, "; ") {
		if args := transcript.Split(command); len(args) > 0 {
			if err := sender.Send(args...); err != nil {
				s.t.Fatal(err)
			}
		}
	}
	listing := "CLIENT LIST ID " + strconv.FormatInt(sender.id, 10)
	switch sender.away = mark == '&'; mark {
	case '&':
		s.await(listing, regexp.MustCompile(`flags=\w*b`).MatchString)
	case '!':
		sender.gone = true
		_ = sender.Close()
		s.await(listing, func(line string) bool { return !strings.Contains(line, "id=") })
	}
	// Redis sends what BCAST has gathered only after the replies, hence two rounds.
	own := s.drain(sender) + s.drain(sender)
	if mark == '~' {
		s.await("DBSIZE", func(size string) bool { return size == ":0" })
		s.await("INFO stats", func(info string) bool { return strings.Contains(info, "tracking_total_keys:0") })
		own += s.drain(sender)
	}
	for _, a := range s.actors[1:] {
		if a != sender {
			received += s.drain(a)
		}
	}
	return own + received
}

var (
	monitorStamp = regexp.MustCompile(`^\+\d{10}\.\d{6} |127\.0\.0\.1:\d+`)
	sharedFields = regexp.MustCompile(`\b(flags|[ps]?sub|redir)=\S+|\b(pubsub[a-z_]+|tracking_[a-z_]+|blocked_clients):\d+`)
)

// drain reads up to the reply to a PING.
func (s *stage) drain(a *actor) (received string) {
	const marker = "is-that-all"
	if a.away || a.gone {
		return ""
	}
	reply, err := a.Do("PING", marker)
	for ; err == nil; reply, err = a.Receive() {
		text := monitorStamp.ReplaceAllString(transcript.Render(reply), "")
		if fields := sharedFields.FindAllString(string(reply.Text), -1); fields != nil {
			text = strings.Join(fields, " ")
		}
		if !strings.Contains(text, marker) {
			received += "\n  " + string(a.name) + "< " + text
		} else if reply.Kind != resp.KindStatus { // which would be a monitor's line
			return received
		}
	}
	s.t.Fatalf("%c: %v after%s", a.name, err, received)
	return ""
}
