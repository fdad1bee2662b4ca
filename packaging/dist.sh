#!/bin/sh
# dist.sh OS/ARCH... writes an archive for each platform to dist/, and a .deb for each Linux one.
set -eu
umask 022
cd "$(dirname "$0")/.."

version=$(bin/gsh --version)
version=${version#gsh }
SOURCE_DATE_EPOCH=${SOURCE_DATE_EPOCH:-$(git log -1 --format=%ct 2>/dev/null || date +%s)}

# Debian wants a leading digit, and sorts ~ before anything: v1.2.0-rc1-3-gabc
# becomes 1.2.0~rc1+3.gabc. Before the first tag it is 0~gitTIME.COMMIT.
case $version in
v[0-9]*.* | [0-9]*.*) DEB_VERSION=$(echo "${version#v}" | sed -E 's/-([0-9]+)-g/+\1.g/; s/-dirty$/+dirty/; s/-/~/g') ;;
*) DEB_VERSION=0~git$SOURCE_DATE_EPOCH.$(echo "$version" | tr - +) ;;
esac
export SOURCE_DATE_EPOCH DEB_VERSION

rm -rf dist
stage=dist/stage
packaging/install.sh bin/gsh $stage
mkdir -p $stage/share/gsh/apparmor
cp packaging/apparmor/gsh $stage/share/gsh/apparmor
chmod -R u=rwX,go=rX $stage
gzip -9n $stage/share/man/man1/gsh.1

for platform; do
	os=${platform%/*} arch=${platform#*/}
	CGO_ENABLED=0 GOOS=$os GOARCH=$arch $GO build -trimpath -ldflags "-s -w -X gsh/internal/sys/release.version=$version" -o $stage/bin/gsh ./cmd/gsh
	name=gsh-${version#v}-$os-$arch
	cp -R $stage "dist/$name"
	tar -C dist --owner=0 --group=0 --numeric-owner -czf "dist/$name.tar.gz" "$name"
	rm -r "dist/$name"
	if [ "$os" = linux ]; then
		DEB_ARCH=$arch $NFPM package --config packaging/nfpm.yaml --packager deb --target dist/
	fi
done

rm -r $stage
cd dist
if command -v sha256sum >/dev/null; then sha256sum gsh*; else shasum -a 256 gsh*; fi >SHA256SUMS
