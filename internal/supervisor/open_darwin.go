package supervisor

import "golang.org/x/sys/unix"

const searchOnly = unix.O_RDONLY | unix.O_DIRECTORY
