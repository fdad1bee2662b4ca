#!/bin/sh
# install.sh GSH PREFIX installs a binary with its manual, man page and completions.
# install.sh --remove PREFIX takes them out again.
set -eu
umask 022

case $2 in
\~ | \~/*) prefix=$HOME${2#\~} ;; # some shells leave PREFIX=~/.local as it is
*) prefix=$2 ;;
esac

page=share/man/man1/gsh.1
bash=share/bash-completion/completions/gsh
zsh=share/zsh/site-functions/_gsh
fish=share/fish/vendor_completions.d/gsh.fish
manual=share/doc/gsh

if [ "$1" = --remove ]; then
	for file in bin/gsh $page $bash $zsh $fish; do rm -f "$prefix/$file"; done
	rm -rf "${prefix:?}/$manual"
	exit
fi

for file in bin/gsh $page $bash $zsh $fish $manual/README.md; do
	folder=$(dirname "$prefix/$file")
	if ! mkdir -p "$folder" 2>/dev/null || ! [ -w "$folder" ]; then
		echo "cannot write to $folder; use sudo, or make install PREFIX=~/.local" >&2
		exit 1
	fi
done

# A rename, so that a running agent never finds its shell missing or half written.
cp "$1" "$prefix/bin/.gsh.new"
chmod 755 "$prefix/bin/.gsh.new"
mv -f "$prefix/bin/.gsh.new" "$prefix/bin/gsh"

sed "s|@VERSION@|$("$1" --version)|" "$(dirname "$0")/gsh.1" >"$prefix/$page"
"$1" completion bash >"$prefix/$bash"
"$1" completion zsh >"$prefix/$zsh"
"$1" completion fish >"$prefix/$fish"
rm -rf "${prefix:?}/$manual/docs"
cp -R "$(dirname "$0")/../README.md" "$(dirname "$0")/../docs" "$prefix/$manual"
chmod -R u=rwX,go=rX "$prefix/$manual"
