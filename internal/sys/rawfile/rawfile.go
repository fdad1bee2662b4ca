// Package rawfile reads small files and folders with as few system calls as
// possible, for code that runs on every call. Package os would offer each
// descriptor to the poller, and would block on a FIFO.
package rawfile

// maxSize is where Read stops.
const maxSize = 4 << 20
