// Package dense holds the building blocks of the store's collections.
//
// Items live in an array without gaps, numbered from zero, under a hash index
// of those numbers. Removing an item moves the last one into its place. So a
// uniform random pick is one array access, and a cursor that walks from the
// high end down never misses an item, whatever the index does meanwhile.
//
// Everything grows and shrinks in bounded steps, and holds one pointer for many
// items, which keeps both pauses and the garbage collector's work small.
package dense
