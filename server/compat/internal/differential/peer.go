package differential

import (
	"bufio"
	"fmt"
	"net"
	"strings"
	"time"

	"github.com/posydb/posy/server/internal/resp"
)

// A peer is a connection to one of the two servers.
type peer struct {
	name    string
	conn    net.Conn
	replies *bufio.Reader
}

// An answer is a request's reply, and its result: the same, or its part of EXEC's reply.
type answer struct{ reply, result resp.Value }

// ask sends the requests as one pipeline.
func (p *peer) ask(requests []request) ([]answer, error) {
	var wire []byte
	for _, args := range requests {
		wire = resp.AppendCommand(wire, args...)
	}
	_ = p.conn.SetDeadline(time.Now().Add(time.Minute)) // Write reports a closed connection
	// Both servers go on reading while their replies wait.
	if _, err := p.conn.Write(wire); err != nil {
		return nil, fmt.Errorf("%s: %w", p.name, err)
	}
	answers := make([]answer, len(requests))
	var queued []*answer
	for i, args := range requests {
		reply, err := resp.ReadValue(p.replies)
		if err != nil {
			return nil, fmt.Errorf("%s did not answer the last of %.80q: %w", p.name, requests[max(i-7, 0):i+1], err)
		}
		answers[i] = answer{reply, reply}
		switch {
		case isStatus(reply, "QUEUED"):
			queued = append(queued, &answers[i])
		case strings.EqualFold(args[0], "MULTI") && isStatus(reply, "OK"):
			queued = nil
		case strings.EqualFold(args[0], "EXEC") && len(reply.Items) == len(queued):
			for j, result := range reply.Items {
				queued[j].result = result
			}
			answers[i].result.Items = nil // they are judged with their requests
		}
	}
	return answers, nil
}

func isStatus(v resp.Value, text string) bool {
	return v.Kind == resp.KindStatus && string(v.Text) == text
}
