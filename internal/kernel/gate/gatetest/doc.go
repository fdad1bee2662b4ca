// Package gatetest runs scripts behind a real gate, for tests.
package gatetest
