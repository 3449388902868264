package posytest

import (
	"fmt"
	"strings"

	"github.com/posydb/posy/store"
)

// describeStream gives the entries, and then each group with its last delivered ID
// and what is pending for each consumer. It leaves out times and counts.
func describeStream(tx *store.Tx, name []byte) string {
	handle, _ := tx.Stream(name)
	stream := handle.View()
	var entries []string
	for id, fields := range stream.All() {
		var pairs []string
		for field, value := range fields.All() {
			pairs = append(pairs, fmt.Sprintf("%q: %q", field, value))
		}
		entries = append(entries, fmt.Sprintf("%s {%s}", id, strings.Join(pairs, ", ")))
	}
	parts := []string{"stream [" + strings.Join(entries, ", ") + "]"}
	for group := range stream.Groups() {
		parts = append(parts, describeGroup(stream, group))
	}
	return strings.Join(parts, " ")
}

func describeGroup(stream store.StreamView, group store.StreamGroup) string {
	var consumers []string
	for consumer := range stream.Consumers(group.Name) {
		var ids []string
		for pending := range stream.PendingFor(group.Name, consumer.Name, store.StreamID{}) {
			ids = append(ids, pending.ID.String())
		}
		consumers = append(consumers, fmt.Sprintf("%q: [%s]", consumer.Name, strings.Join(ids, ", ")))
	}
	return fmt.Sprintf("group %q at %s {%s}", group.Name, group.LastID, strings.Join(consumers, ", "))
}
