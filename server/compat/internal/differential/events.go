package differential

import (
	"bufio"
	"cmp"
	"fmt"
	"math/rand/v2"
	"net"
	"slices"
	"strings"
	"time"

	"github.com/posydb/posy/server/internal/resp"
	"github.com/posydb/posy/server/internal/transcript"
)

// eventSequenceLength is short, so that keys are often new or missing.
const eventSequenceLength = 100

const lastChannel = "__keyend"

// A witness is a server's connection for requests, and another that hears its events.
type witness struct {
	actor    *peer
	listener peer
}

// RunEvents is Run for keyspace events, which it hears on a second connection to
// each server. It compares no replies.
func (p *Pair) RunEvents(posy, redis net.Conn, seed uint64, commands int) (report string, err error) {
	witnesses := [2]witness{
		{&p.posy, peer{"posy", posy, bufio.NewReader(posy)}},
		{&p.redis, peer{"Redis", redis, bufio.NewReader(redis)}},
	}
	for _, w := range witnesses {
		if _, err := w.listener.ask([]request{{"CONFIG", "SET", "notify-keyspace-events", "KEAmn"}, {"PSUBSCRIBE", "__key*"}}); err != nil {
			return "", err
		}
	}
	var heard [2][]string
	differs := func(sequence []request) bool {
		sent, _ := p.surround(sequence)
		for i, w := range witnesses {
			if err == nil {
				heard[i], err = w.hear(sent)
			}
		}
		return err == nil && !slices.Equal(heard[0], heard[1])
	}
	g := &generator{Rand: rand.New(rand.NewPCG(seed, 0)), book: p.book, forms: map[string][][]term{}}
	events := 0
	for done := 0; done < commands && err == nil; done += eventSequenceLength {
		sequence := slices.DeleteFunc(g.sequence(eventSequenceLength), p.picksFreely)
		if differs(sequence) {
			sequence = minimize(sequence, differs)
			differs(sequence)
			sent, _ := p.surround(sequence)
			same := 0
			for same < min(len(heard[0]), len(heard[1])) && heard[0][same] == heard[1][same] {
				same++
			}
			return fmt.Sprintf("seed %d, after %d commands\n%safter %d events in common\nRedis: %q\nposy:  %q",
				seed, done, lines(sent), same, heard[1][same:], heard[0][same:]), err
		}
		events += len(heard[1])
	}
	if events == 0 {
		err = cmp.Or(err, fmt.Errorf("no event in %d commands", commands))
	}
	return "", err
}

// picksFreely reports whether the servers may take different members: by a random
// pop, or by a part of a SORT whose weights are equal.
func (p *Pair) picksFreely(args request) bool {
	return p.book.find(args).popsAtRandom || slices.ContainsFunc(args, is("BY")) && slices.ContainsFunc(args, is("LIMIT"))
}

// hear runs requests on an emptied server, and returns their events.
func (w *witness) hear(requests []request) (events []string, err error) {
	// A transaction may be open.
	if _, err := w.actor.ask(slices.Concat(setUp(2), requests, []request{{"EXEC"}, {"PUBLISH", lastChannel, ""}})); err != nil {
		return nil, err
	}
	_ = w.listener.conn.SetDeadline(time.Now().Add(time.Minute)) // reading reports a closed connection
	for {
		message, err := resp.ReadValue(w.listener.replies)
		if err != nil {
			return nil, fmt.Errorf("%s's events: %w", w.listener.name, err)
		}
		parts := texts(message.Items)
		if len(parts) != 4 {
			return nil, fmt.Errorf("%s sent %s in place of an event", w.listener.name, transcript.Render(message))
		}
		if parts[2] == lastChannel {
			return mergeMisses(events), nil
		}
		events = append(events, parts[2]+" "+parts[3])
	}
}

// mergeMisses makes a set of each run of misses. SORT meets them in a set's order,
// and Redis looks twice for the keys of XREAD.
func mergeMisses(events []string) (merged []string) {
	for len(events) > 0 {
		n := 0
		for n < len(events) && strings.Contains(events[n], "keymiss") {
			n++
		}
		n = max(n, 1)
		slices.Sort(events[:n])
		merged, events = append(merged, slices.Compact(events[:n])...), events[n:]
	}
	return merged
}

func lines(requests []request) string {
	var text strings.Builder
	for _, args := range requests {
		fmt.Fprintf(&text, "> %.400s\n", transcript.Quote(args...))
	}
	return text.String()
}
