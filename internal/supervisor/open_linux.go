package supervisor

import "golang.org/x/sys/unix"

// searchOnly opens a folder without needing to read it.
const searchOnly = unix.O_PATH | unix.O_DIRECTORY
