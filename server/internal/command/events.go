package command

import "github.com/posydb/posy/store"

// An eventClass is one letter of the notify-keyspace-events setting.
type eventClass uint16

const (
	genericEvent eventClass = 1 << iota
	stringEvent
	listEvent
	setEvent
	hashEvent
	sortedSetEvent
	streamEvent
)

// notify publishes a keyspace event about a key of the selected database.
func (c *Client) notify(class eventClass, event string, name []byte) {}

// notifyRemoval is notify for a command that takes members out, which is followed
// by "del" if that has emptied the key.
func (c *Client) notifyRemoval(class eventClass, event string, name []byte, emptied bool) {}

// announce publishes the events that the store reports.
func (e *Engine) announce(change store.Change, db int, name []byte) {}

// announceMisses follows a read that has found keys missing.
func (c *Client) announceMisses(r *row, args [][]byte) {}

// followEventSettings follows the start, and each change of the settings.
func (e *Engine) followEventSettings() {}
