// Bench measures posy beside Redis, Valkey and miniredis.
package main
