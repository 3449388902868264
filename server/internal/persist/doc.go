// Package persist keeps a store in a directory: as a snapshot, saved on request
// and by rules, and as a log of every transaction. docs/formats.md describes the
// files.
//
// One rule decides what a start loads: a log, if there is one, is never older
// than the snapshot. So it is loaded even if appendonly is off, and a save made
// while appendonly is off ends by removing it.
package persist
