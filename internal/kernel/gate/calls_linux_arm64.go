package gate

// arm64 has only the calls that take a directory descriptor.
var legacyCalls [0]trapped
