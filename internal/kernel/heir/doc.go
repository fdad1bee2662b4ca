// Package heir keeps a call's processes in sight of the gate under Yama.
//
// Yama lets only an ancestor read a process's memory, unless the reader owns
// its user namespace. Without one, an orphan would be lost to the gate, and so
// would every job once the supervisor has exited. So a call's first process gets
// a parent that adopts its orphans, passes on its status, and stays behind as the warden.
package heir

// Argument follows the role's name in an heir's arguments.
const Argument = "heir"

// ReportsFD is the heir's descriptor on which it learns its child's pid, and
// sends a Report whenever that child stops or ends.
const ReportsFD = 4
