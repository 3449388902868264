package server

// Error is an error reply. Its first word is a code, such as ERR or WRONGTYPE.
type Error string

func (e Error) Error() string { return string(e) }
