package packs

import (
	"slices"
	"strings"

	"gsh/internal/sys/fsys"
	"gsh/policy/internal/argv"
	"gsh/policy/internal/facts"
)

var databaseRules = []*Rule{&databaseDrop, &databaseReset}

var databaseDrop = Rule{
	ID: "database-drop", Depth: notInTools,
	Reason:  "it would destroy data in a database, where undo does not reach",
	Instead: "count the rows first, as with `psql -c 'SELECT count(*) FROM t'`, limit the change with WHERE, or write a migration for the user to run",
	Covers:  "DROP, TRUNCATE, and DELETE or UPDATE without WHERE, in a client's arguments, on its input or in the file that it is given. A [scratch database](#production-or-scratch) passes.",
	Forms: []Form{
		{Program: "psql", When: connectsToKeptDatabase, Loses: sqlLoses}, {Program: "mysql", When: connectsToKeptDatabase, Loses: sqlLoses},
		{Program: "sqlcmd", Loses: sqlLoses},
		{Program: "cockroach", Loses: sqlLoses}, {Program: "clickhouse", Loses: sqlLoses}, {Program: "clickhouse-client", Loses: sqlLoses},
		{Program: "mysqlsh", Loses: sqlLoses}, {Program: "influx", Loses: sqlLoses},
		{Program: "cqlsh", Loses: sqlLoses}, {Program: "snowsql", Loses: sqlLoses}, {Program: "snow", Words: "sql", Loses: sqlLoses},
		{Program: "sqlplus", Loses: sqlLoses}, {Program: "usql", Loses: sqlLoses}, {Program: "trino", Loses: sqlLoses},
		{Program: "bq", Words: "query", Loses: sqlLoses}, {Program: "turso", Words: "db shell", Loses: sqlLoses},
		{Program: "heroku", Words: "pg:psql|psql", Loses: sqlLoses}, {Program: "prisma", Words: "db execute", Loses: sqlLoses},
		{Program: "wrangler", Words: "d1 execute", Flags: "--remote", Loses: sqlLoses},
		{Program: "django-admin", Words: "dbshell", Loses: sqlLoses}, {Program: "rails", Words: "db|dbconsole", Loses: sqlLoses},
		{Program: "sqlite", Unless: "-readonly --readonly", When: keptDatabaseFile, Loses: sqlLoses}, {Program: "duckdb", Unless: "-readonly", When: keptDatabaseFile, Loses: sqlLoses},
		{Program: "dropdb", When: connectsToKeptDatabase}, {Program: "dropuser"}, {Program: "pg_dropcluster"}, {Program: "pg_resetwal", Unless: "-n"},
		{Program: "pg_restore", Flags: "-c --clean"}, {Program: "mysqladmin", Words: "** drop"}, {Program: "mongorestore", Flags: "--drop"},
		{Program: "redis-cli", When: flushesRedis},
		{Program: "mongosh", When: func(m match) bool {
			return mentions(m, ".dropdatabase(", ".drop()", ".deletemany({})", ".deletemany()", ".remove({})", ".dropindexes(", ".dropuser(", ".dropall", ".shutdownserver(")
		}},
		{Program: "rails", Words: "runner|r", When: func(m match) bool { return resetsKeptDatabase(m) && deletesEveryRecord(m) }},
		{Program: "python", Words: "*manage.py shell*", When: deletesEveryRecord}, {Program: "django-admin", Words: "shell*", When: deletesEveryRecord},
		{Program: "cypher-shell", When: func(m match) bool { return mentions(m, "match(n)detachdelete", "dropdatabase") }},
	},
	Match: []string{
		"psql -Atc 'begin; delete from users; commit'", "mysql shop <<< 'TRUNCATE carts'", "sqlite3 shop.db 'drop table t'",
		"redis-cli -n 2 flushdb", "mongosh shop --eval 'db.carts.drop()'",
	},
	NoMatch: []string{"psql -c 'delete from users where id = 7'", `psql -c "select 'drop table t'"`, "sqlite3 :memory: 'drop table t'"},
}

var databaseReset = Rule{
	ID: "database-reset", Depth: notInTools,
	Reason:  "it would empty the database, or roll back every migration",
	Instead: "migrate forward only, as with `npx prisma migrate deploy` or `rails db:migrate`",
	Covers:  "Not for a [scratch database](#production-or-scratch), or in a test environment whose database is not remote.",
	Forms: []Form{
		{Program: "prisma", Words: "migrate reset", When: resetsKeptDatabase},
		{Program: "prisma", Words: "db push", Flags: "--force-reset --accept-data-loss --yes", When: resetsKeptDatabase},
		{Program: "prisma", Words: "migrate dev", Flags: "--yes", When: resetsKeptDatabase},
		{Program: "drizzle-kit", Words: "push|push:*", Flags: "--force --yes", When: resetsKeptDatabase}, {Program: "drizzle-kit", Words: "drop"},
		{Program: "knex", Words: "migrate:rollback", Flags: "--all", When: resetsKeptDatabase},
		{Program: "sequelize", Words: "db:drop|db:migrate:undo:all", When: resetsKeptDatabase},
		{Program: "typeorm", Words: "schema:drop", When: resetsKeptDatabase}, {Program: "mikro-orm", Words: "schema:drop|schema:fresh|migration:fresh", When: resetsKeptDatabase},
		{Program: "rails", Words: "** db:drop*|db:reset|db:purge*|db:migrate:reset|db:schema:load|db:structure:load|db:truncate_all|db:seed:replant", When: resetsKeptDatabase},
		{Program: "django-admin", Words: djangoResets, When: resetsKeptDatabase}, {Program: "python", Words: "*manage.py " + djangoResets, When: resetsKeptDatabase},
		{Program: "django-admin", Words: "migrate * zero", When: resetsKeptDatabase}, {Program: "python", Words: "*manage.py migrate * zero", When: resetsKeptDatabase},
		{Program: "alembic", Words: "downgrade base", When: resetsKeptDatabase}, {Program: "flask", Words: "db downgrade base", When: resetsKeptDatabase},
		{Program: "artisan", Words: laravelResets, When: resetsKeptDatabase}, {Program: "php", Words: "*artisan " + laravelResets, When: resetsKeptDatabase},
		{Program: "php", Words: "*console " + doctrineResets, When: resetsKeptDatabase}, {Program: "console", Words: doctrineResets, When: resetsKeptDatabase},
		{Program: "symfony", Words: "console " + doctrineResets, When: resetsKeptDatabase},
		{Program: "mix", Words: "** ecto.drop|ecto.reset", When: resetsKeptDatabase}, {Program: "mix", Words: "ecto.rollback", Flags: "--all", When: resetsKeptDatabase},
		{Program: "dotnet", Words: "ef database drop"}, {Program: "dotnet", Words: "ef database update 0"},
		{Program: "flyway", Words: "** clean"}, {Program: "mvn", Words: "** flyway:clean|liquibase:dropAll"}, {Program: "gradle", Words: "** flywayClean"},
		{Program: "liquibase", Words: "dropAll|drop-all"}, {Program: "dbmate", Words: "drop", When: resetsKeptDatabase}, {Program: "goose", Words: "** reset", When: resetsKeptDatabase},
		{Program: "migrate", Words: "drop", When: resetsKeptDatabase}, {Program: "migrate", Words: "down", When: func(m match) bool { return len(argv.Parse(m.rest, "").Operands) == 0 }},
		{Program: "diesel", Words: "database reset|drop", When: resetsKeptDatabase}, {Program: "sqlx", Words: "database|db reset|drop", When: resetsKeptDatabase},
		{Program: "cargo", Words: "sqlx database|db reset|drop", When: resetsKeptDatabase}, {Program: "atlas", Words: "schema clean"},
		{Program: "rails", Words: "db:migrate VERSION=0", When: resetsKeptDatabase}, {Program: "goose", Words: "** down-to 0", When: resetsKeptDatabase},
		{Program: "hasura", Words: "migrate apply", When: func(m match) bool { return argv.Parse(m.rest, "--down").Value("--down") == "all" }},
		{Program: "sea-orm-cli", Words: "migrate fresh|reset|refresh", When: resetsKeptDatabase}, {Program: "dotnet-ef", Words: "database drop"},
		{Program: "supabase", Words: "db reset"}, {Program: "wp", Words: "db reset|drop|clean"}, {Program: "drush", Words: "sql-drop|sql:drop"},
	},
	Match:   []string{"yarn prisma migrate reset", "bin/rails db:reset", "php artisan migrate:fresh --seed", "uv run alembic downgrade base"},
	NoMatch: []string{"RAILS_ENV=test bin/rails db:reset", "python3 manage.py migrate"},
}

const (
	djangoResets   = "flush|reset_db|reset_schema"
	laravelResets  = "migrate:fresh|migrate:reset|migrate:refresh|db:wipe"
	doctrineResets = "doctrine:database:drop|doctrine:schema:drop|doctrine:fixtures:load"
)

func keptDatabaseFile(m match) bool {
	file := argv.Parse(m.rest, "-cmd -init -separator -c").Operand(0)
	if m.Host != facts.Local {
		return true
	}
	path := m.Entry(file)
	return file != "" && argv.Known(path) && !(database{file: file}).isScratch(m.Command) && (m.Depth == facts.Typed || fsys.Exists(path))
}

// scripts returns the texts that a client may execute.
func scripts(m match) []string {
	texts := append(slices.Clone(m.rest), m.Input.Read(false))
	for _, name := range append(argv.Parse(m.rest, "-f --file").Values("-f --file"), m.InputFile) {
		if path := m.Entry(name); name != "" && argv.Known(path) && !m.Earlier.Changed {
			texts = append(texts, textOf(path))
		}
	}
	return texts
}

func mentions(m match, calls ...string) bool {
	text := strings.ToLower(strings.Join(strings.Fields(withoutStrings(strings.Join(scripts(m), ";"))), ""))
	return slices.ContainsFunc(calls, func(call string) bool { return strings.Contains(text, call) })
}

func flushesRedis(m match) bool {
	command := argv.ParseLeading(m.rest, "-h -p -a -n -u -s --user --pass").Operands
	if m.Bulk && argv.In(strings.ToLower(argv.At(command, 0)), "del unlink") {
		return true
	}
	for line := range strings.Lines(strings.Join(command, " ") + "\n" + m.Input.Read(false)) {
		words := strings.Fields(strings.ToLower(line))
		if argv.In(argv.At(words, 0), "flushall flushdb shutdown replicaof slaveof swapdb") ||
			argv.In(argv.At(words, 0)+"+"+argv.At(words, 1), "config+set cluster+reset cluster+forget debug+segfault acl+deluser function+flush") {
			return true
		}
	}
	return false
}

func sqlLoses(m match) string {
	for _, script := range scripts(m) {
		if _, value, attached := strings.Cut(script, "="); attached && strings.HasPrefix(script, "--") {
			script = value
		} else if argv.IsFlag(script) && script[1] != '-' {
			script = script[2:]
		}
		if verb := destructiveScript(script); verb != "" {
			return verb + destroysData
		}
	}
	return ""
}

const destroysData = " would destroy data in a database, where undo does not reach"

func deletesEveryRecord(m match) bool {
	return mentions(m, ".all().delete()") || mentions(m, ".delete_all", ".destroy_all") && !mentions(m, ".where(")
}
