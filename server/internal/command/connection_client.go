package command

import "slices"

const errClientName replyError = "ERR Client names cannot contain spaces, newlines or special characters."

// isOneWord reports whether a label is safe to show in a line of CLIENT LIST.
func isOneWord(label []byte) bool {
	return !slices.ContainsFunc(label, func(b byte) bool { return b < '!' || b > '~' })
}

// setLabel changes a string in c.status. Only c writes those, so it may read
// them without the lock.
func (c *Client) setLabel(label *string, value string) {
	c.statusMu.Lock()
	defer c.statusMu.Unlock()
	*label = value
}
