package gate

import "golang.org/x/sys/unix"

const auditArch = unix.AUDIT_ARCH_AARCH64

// arm64 has only the calls that take a directory descriptor.
var legacyCalls [0]trapped
