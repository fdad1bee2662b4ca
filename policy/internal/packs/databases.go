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
	Covers:  "DROP, TRUNCATE, and DELETE or UPDATE without WHERE, in a client's arguments, on its input or in the file that it is given. A SQLite file that is scratch or build output passes.",
	Forms: []Form{
		{Program: "psql", Loses: sqlLoses}, {Program: "mysql", Loses: sqlLoses}, {Program: "sqlcmd", Loses: sqlLoses},
		{Program: "cockroach", Loses: sqlLoses}, {Program: "clickhouse", Loses: sqlLoses}, {Program: "clickhouse-client", Loses: sqlLoses},
		{Program: "mysqlsh", Loses: sqlLoses}, {Program: "influx", Loses: sqlLoses},
		{Program: "cqlsh", Loses: sqlLoses}, {Program: "snowsql", Loses: sqlLoses}, {Program: "snow", Words: "sql", Loses: sqlLoses},
		{Program: "sqlplus", Loses: sqlLoses}, {Program: "usql", Loses: sqlLoses}, {Program: "trino", Loses: sqlLoses},
		{Program: "bq", Words: "query", Loses: sqlLoses}, {Program: "turso", Words: "db shell", Loses: sqlLoses},
		{Program: "heroku", Words: "pg:psql|psql", Loses: sqlLoses}, {Program: "prisma", Words: "db execute", Loses: sqlLoses},
		{Program: "wrangler", Words: "d1 execute", Flags: "--remote", Loses: sqlLoses},
		{Program: "django-admin", Words: "dbshell", Loses: sqlLoses}, {Program: "rails", Words: "db|dbconsole", Loses: sqlLoses},
		{Program: "sqlite", When: keptDatabaseFile, Loses: sqlLoses}, {Program: "duckdb", When: keptDatabaseFile, Loses: sqlLoses},
		{Program: "dropdb"}, {Program: "dropuser"}, {Program: "pg_dropcluster"}, {Program: "pg_resetwal", Unless: "-n"},
		{Program: "pg_restore", Flags: "-c --clean"}, {Program: "mysqladmin", Words: "** drop"}, {Program: "mongorestore", Flags: "--drop"},
		{Program: "redis-cli", When: flushesRedis},
		{Program: "mongosh", When: func(m match) bool {
			return mentions(m, ".dropdatabase(", ".drop()", ".deletemany({})", ".deletemany()", ".remove({})")
		}},
		{Program: "rails", Words: "runner|r", When: func(m match) bool { return notForTests(m) && deletesEveryRecord(m) }},
		{Program: "python", Words: "*manage.py shell*", When: deletesEveryRecord}, {Program: "django-admin", Words: "shell*", When: deletesEveryRecord},
		{Program: "curl", When: func(m match) bool { return deletesByAPI(m) && slices.ContainsFunc(m.rest, isSearchIndex) }},
		{Program: "cypher-shell", When: func(m match) bool { return mentions(m, "match(n)detachdelete", "dropdatabase") }},
		{Program: "influx", Words: "** delete"}, {Program: "kafka-topics", Flags: "--delete"}, {Program: "kafka-topics.sh", Flags: "--delete"},
		{Program: "rabbitmqctl", Words: "reset|force_reset|purge_queue|delete_*"},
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
	Covers:  "Not when the environment is `test`, as with `RAILS_ENV=test`.",
	Forms: []Form{
		{Program: "prisma", Words: "migrate reset", When: notForTests},
		{Program: "prisma", Words: "db push", Flags: "--force-reset --accept-data-loss", When: notForTests},
		{Program: "drizzle-kit", Words: "push|push:*", Flags: "--force"}, {Program: "drizzle-kit", Words: "drop"},
		{Program: "knex", Words: "migrate:rollback", Flags: "--all", When: notForTests},
		{Program: "sequelize", Words: "db:drop|db:migrate:undo:all", When: notForTests},
		{Program: "typeorm", Words: "schema:drop"}, {Program: "mikro-orm", Words: "schema:drop|schema:fresh|migration:fresh"},
		{Program: "rails", Words: "** db:drop*|db:reset|db:purge*|db:migrate:reset|db:schema:load|db:structure:load|db:truncate_all|db:seed:replant", When: notForTests},
		{Program: "django-admin", Words: djangoResets}, {Program: "python", Words: "*manage.py " + djangoResets},
		{Program: "django-admin", Words: "migrate * zero"}, {Program: "python", Words: "*manage.py migrate * zero"},
		{Program: "alembic", Words: "downgrade base"}, {Program: "flask", Words: "db downgrade base"},
		{Program: "artisan", Words: laravelResets, When: notForTests}, {Program: "php", Words: "*artisan " + laravelResets, When: notForTests},
		{Program: "php", Words: "*console " + doctrineResets, When: notForTests}, {Program: "console", Words: doctrineResets, When: notForTests},
		{Program: "mix", Words: "** ecto.drop|ecto.reset", When: notForTests}, {Program: "mix", Words: "ecto.rollback", Flags: "--all", When: notForTests},
		{Program: "dotnet", Words: "ef database drop"}, {Program: "dotnet", Words: "ef database update 0"},
		{Program: "flyway", Words: "** clean"}, {Program: "mvn", Words: "** flyway:clean|liquibase:dropAll"}, {Program: "gradle", Words: "** flywayClean"},
		{Program: "liquibase", Words: "dropAll|drop-all"}, {Program: "dbmate", Words: "drop"}, {Program: "goose", Words: "** reset"},
		{Program: "migrate", Words: "drop"}, {Program: "migrate", Words: "down", When: func(m match) bool { return len(argv.Parse(m.rest, "").Operands) == 0 }},
		{Program: "diesel", Words: "database reset|drop"}, {Program: "sqlx", Words: "database|db reset|drop"},
		{Program: "cargo", Words: "sqlx database|db reset|drop"}, {Program: "atlas", Words: "schema clean"},
		{Program: "rails", Words: "db:migrate VERSION=0", When: notForTests}, {Program: "goose", Words: "** down-to 0"},
		{Program: "hasura", Words: "migrate apply", When: func(m match) bool { return argv.Parse(m.rest, "--down").Value("--down") == "all" }},
		{Program: "sea-orm-cli", Words: "migrate fresh|reset|refresh"}, {Program: "dotnet-ef", Words: "database drop"},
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

func notForTests(m match) bool {
	for _, name := range [...]string{"RAILS_ENV", "MIX_ENV", "NODE_ENV", "APP_ENV"} {
		if argv.In(m.Getenv(name), "test testing") || slices.Contains(m.Args, name+"=test") {
			return false
		}
	}
	return !argv.HasFlag(m.Rest(), "--env=test --env=testing")
}

func keptDatabaseFile(m match) bool {
	file := argv.Parse(m.rest, "-cmd -init -separator -c").Operand(0)
	if m.Host != facts.Local {
		return true
	}
	path := m.Entry(file)
	return file != "" && file != ":memory:" && argv.Known(path) && m.Zone(path) != facts.Temp && !m.Own(path) && !IsBuildOutput(m.Show(path)) &&
		(m.Depth == facts.Typed || facts.Exists(path))
}

// scripts returns the texts that a client may execute.
func scripts(m match) []string {
	texts := append(slices.Clone(m.rest), m.Input.Read(false))
	for _, name := range append(argv.Parse(m.rest, "-f --file").Values("-f --file"), m.InputFile) {
		if path := m.Entry(name); name != "" && argv.Known(path) && !m.Earlier.Changed {
			text, _ := fsys.ReadEdited(path) // the client reports a file that is missing; a dump is too large to read
			texts = append(texts, string(text))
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
		if argv.In(strings.ToLower(argv.At(strings.Fields(line), 0)), "flushall flushdb shutdown") {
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
		script = strings.ToUpper(withoutStrings(script))
		if strings.HasSuffix(strings.TrimRight(script, "; \n"), "ROLLBACK") && !strings.Contains(script, "COMMIT") && strings.HasPrefix(strings.TrimSpace(script), "BEGIN") {
			continue
		}
		for statement := range strings.SplitSeq(script, ";") {
			if verb := destructiveSQL(innerStatement(statement)); verb != "" {
				return verb + " would destroy data in a database, where undo does not reach"
			}
		}
	}
	return ""
}

// innerStatement returns the words of a statement without its subqueries, or of
// the one that a DO block or a WITH clause holds.
func innerStatement(statement string) []string {
	switch words := strings.Fields(statement); argv.At(words, 0) {
	case "DO":
		return argv.From(words, slices.Index(words, "BEGIN")+1)
	case "WITH":
		_, inner, _ := strings.Cut(statement, "(")
		inner, _, _ = strings.Cut(inner, ")")
		return strings.Fields(inner)
	}
	var outer strings.Builder
	depth := 0
	for _, r := range statement {
		if r == '(' {
			depth++
		} else if r == ')' {
			depth--
		} else if depth == 0 {
			outer.WriteRune(r)
		}
	}
	return strings.Fields(outer.String())
}

// destructiveSQL names what a statement does if it destroys data wholesale.
func destructiveSQL(words []string) string {
	second, where := argv.At(words, 1), slices.Index(words, "WHERE")
	everyRow := where < 0 && !slices.Contains(words, "LIMIT") || where >= 0 && argv.In(strings.Join(words[where+1:], ""), "TRUE 1 1=1 IDISNOTNULL ID>0")
	switch argv.At(words, 0) {
	case "DROP":
		if argv.In(second, "TABLE DATABASE SCHEMA KEYSPACE MEASUREMENT OWNED USER ROLE TABLESPACE") {
			return "DROP " + second
		}
	case "TRUNCATE":
		if second != "" {
			return "TRUNCATE"
		}
	case "DELETE":
		if second != "" && everyRow {
			return "DELETE without a condition"
		}
	case "UPDATE":
		if slices.Contains(words, "SET") && everyRow {
			return "UPDATE without a condition"
		}
	case "ALTER":
		if at := slices.Index(words, "DROP"); at > 0 && !argv.In(argv.At(words, at+1), "CONSTRAINT DEFAULT NOT INDEX KEY FOREIGN PRIMARY") {
			return "ALTER TABLE ... DROP"
		}
	}
	return ""
}

// withoutStrings blanks the strings and comments of SQL or JavaScript, and
// the lines that are a client's own commands.
func withoutStrings(text string) string {
	var out strings.Builder
	for len(text) > 0 {
		opening := text[:1]
		var closing string
		switch {
		case opening == "'", opening == `"`:
			closing = opening
		case strings.HasPrefix(text, "-- "), opening == `\`:
			closing = "\n"
		case strings.HasPrefix(text, "/*"):
			closing = "*/"
		default:
			out.WriteString(opening)
			text = text[1:]
			continue
		}
		if _, text, _ = strings.Cut(text[1:], closing); closing == opening {
			out.WriteString("''")
		}
		out.WriteByte(' ')
	}
	return out.String()
}

func deletesEveryRecord(m match) bool {
	return mentions(m, ".all().delete()") || mentions(m, ".delete_all", ".destroy_all") && !mentions(m, ".where(")
}

// isSearchIndex reports whether a URL names a whole index on Elasticsearch's usual port.
func isSearchIndex(url string) bool {
	_, index, found := strings.Cut(url, ":9200/")
	return found && !strings.Contains(strings.TrimSuffix(index, "/"), "/")
}
