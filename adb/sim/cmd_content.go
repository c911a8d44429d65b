package sim

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/tapgate/tapgate/adb/sim/internal/where"
)

const (
	smsTable, callsTable        = "sms", "calls"
	rawContacts, contactData    = "raw_contacts", "data"
	phonesTable                 = "phones"
	eventsTable, calendarsTable = "events", "calendars"
	instancesTable              = "instances"
	attendeesTable              = "attendees"
	nameMIME, phoneMIME         = "vnd.android.cursor.item/name", "vnd.android.cursor.item/phone_v2"
	contactsAuthority           = "com.android.contacts"
	calendarAuthority           = "com.android.calendar"
)

var providerColumns = map[string]string{
	smsTable:    "_id thread_id address person date date_sent read seen status type subject body",
	callsTable:  "_id number date duration type name new is_read",
	rawContacts: "_id contact_id account_type account_name display_name deleted starred sourceid sync1",
	contactData: "_id raw_contact_id mimetype data1 data2 data3",
	phonesTable: "_id contact_id raw_contact_id display_name number data1 data2 data4",
	eventsTable: "_id calendar_id title description eventLocation dtstart dtend duration allDay eventTimezone rrule rdate deleted hasAlarm eventStatus " +
		"_sync_id original_id original_sync_id originalInstanceTime organizer guestsCanModify calendar_displayName calendar_access_level account_name ownerAccount",
	attendeesTable: "_id event_id attendeeName attendeeEmail",
	calendarsTable: "_id name account_name account_type calendar_displayName calendar_access_level visible isPrimary ownerAccount",
	instancesTable: "_id event_id begin end allDay visible title",
}

// contentURIs gives each URI's table, and the condition that it implies.
var contentURIs = map[string][2]string{
	"sms": {smsTable}, "sms/inbox": {smsTable, "type=" + smsInbox}, "sms/sent": {smsTable, "type=" + smsSent},
	"call_log/calls": {callsTable}, "contacts/phones": {phonesTable},
	contactsAuthority + "/data/phones": {phonesTable}, contactsAuthority + "/contacts": {phonesTable},
	contactsAuthority + "/raw_contacts": {rawContacts}, contactsAuthority + "/data": {contactData},
	calendarAuthority + "/events": {eventsTable}, calendarAuthority + "/calendars": {calendarsTable},
	instancesURI: {instancesTable}, calendarAuthority + "/attendees": {attendeesTable},
}

func (p *Phone) seedProviders() {
	for i, name := range []string{"Team A", "Alex Rivera", "Sam Lee"} {
		p.addContact(name, fmt.Sprintf("+1555010%d", i))
	}
	p.addSMS("+15550102", "Thanks for the book!", smsInbox, 1500)
	p.addSMS("+15550101", "Lunch on Friday?", smsInbox, 190)
	p.addSMS("+15550101", "Sounds good", smsSent, 185)
	p.addSMS("+15550100", "Running late?", smsInbox, 4)
	hourAgo := fmt.Sprint(p.opts.Now().UnixMilli() - 3_600_000)
	insert(p.tables, callsTable, Row{"number": "+15550101", "name": "Alex Rivera", "date": hourAgo, "duration": "74", "type": "1"})
	insert(p.tables, calendarsTable, Row{
		"name": "Personal", "calendar_displayName": "Personal", "account_name": "owner@example.com", "account_type": "LOCAL",
		"calendar_access_level": "700", "visible": "1", "isPrimary": "1", "ownerAccount": "owner@example.com",
	})
}

// AddContact adds a contact. Phones come with Team A (+15550100), Alex Rivera
// (+15550101) and Sam Lee (+15550102).
func (p *Phone) AddContact(name, number string) { p.with(func() { p.addContact(name, number) }) }

func (p *Phone) addContact(name, number string) {
	id := p.addRawContact(Row{})
	insert(p.tables, contactData, Row{"raw_contact_id": id, "mimetype": nameMIME, "data1": name})
	insert(p.tables, contactData, Row{"raw_contact_id": id, "mimetype": phoneMIME, "data1": number})
}

// addRawContact makes each raw contact a contact of its own.
func (p *Phone) addRawContact(values Row) string {
	row := insert(p.tables, rawContacts, values)
	row["contact_id"], row["deleted"] = row["_id"], "0"
	return row["_id"]
}

// phoneNumbers joins each number to its contact's name.
func (p *Phone) phoneNumbers() (rows []Row) {
	names := map[string]string{}
	for _, contact := range p.tables[rawContacts] {
		names[contact["_id"]] = ""
	}
	for _, data := range p.tables[contactData] {
		if _, exists := names[data["raw_contact_id"]]; exists && data["mimetype"] == nameMIME {
			names[data["raw_contact_id"]] = data["data1"]
		}
	}
	for _, data := range p.tables[contactData] {
		if name, exists := names[data["raw_contact_id"]]; exists && data["mimetype"] == phoneMIME {
			row := maps.Clone(data)
			row["contact_id"], row["display_name"], row["number"] = data["raw_contact_id"], cmp.Or(name, data["data1"]), data["data1"]
			rows = append(rows, row)
		}
	}
	return rows
}

// contentRequest is a `content` command, read.
type contentRequest struct {
	verb, table, order string
	projection         []string
	values             Row
	selects            where.Condition
}

func runContent(p *Phone, c *call) int {
	usage := func(format string, args ...any) int {
		return c.Say("usage: adb shell content [subcommand] [options]\n\n[ERROR] "+format, args...)
	}
	c.Option("--user")
	r := contentRequest{verb: c.Shift(), order: c.Option("--sort"), values: Row{}}
	uri, _, _ := strings.Cut(strings.TrimPrefix(c.Option("--uri"), "content://"), "?")
	condition, projection := c.Option("--where"), c.Option("--projection")
	for binding := c.Option("--bind"); binding != ""; binding = c.Option("--bind") {
		if !p.bind(r.values, binding) {
			return usage("Binding not well formed: %s", binding)
		}
	}
	switch {
	case !slices.Contains([]string{"query", "insert", "update", "delete"}, r.verb):
		return usage("Unsupported operation: %s", r.verb)
	case len(c.Args) > 0:
		return usage("Unsupported argument: %s", c.Arg(0))
	}
	if namespace, ok := strings.CutPrefix(uri, "settings/"); ok && r.verb == "insert" {
		p.settings[namespace+"/"+r.values["name"]] = r.values["value"]
		return 0
	}
	var exception string
	series, addsException := strings.CutPrefix(uri, exceptionURI+"/")
	if addsException {
		exception = p.addException(series, r)
	} else {
		exception = p.locate(&r, strings.TrimSuffix(uri, "/"), condition, projection)
	}
	switch {
	case exception != "":
		authority, _, _ := strings.Cut(uri, "/")
		return c.Fail(0, "Error while accessing provider:%s\n%s\n\tat com.android.commands.content.Content.main(Content.java:735)", authority, exception)
	case r.verb == "query":
		return p.query(c, r)
	case !addsException:
		p.write(r)
	}
	return 0
}

// bind reads COLUMN:TYPE:VALUE. From Android 11, a colon in the value needs a backslash.
func (p *Phone) bind(values Row, binding string) bool {
	parts := strings.SplitN(binding, ":", 3)
	if len(parts) < 3 || len(parts[1]) != 1 || !strings.Contains("sbilfdn", parts[1]) {
		return false
	}
	if p.since(android11) {
		if strings.Contains(strings.NewReplacer(`\\`, "", `\:`, "").Replace(parts[2]), ":") {
			return false
		}
		parts[2] = strings.NewReplacer(`\\`, `\`, `\:`, ":").Replace(parts[2])
	}
	if parts[1] != "n" {
		values[parts[0]] = parts[2]
	}
	return true
}

// locate completes the request, or returns the provider's exception.
func (p *Phone) locate(r *contentRequest, uri, condition, projection string) (exception string) {
	var conditions []string
	if span, ok := strings.CutPrefix(uri, instancesURI+"/"); ok {
		uri, p.tables[instancesTable] = instancesURI, p.instances(span)
	}
	if _, err := strconv.Atoi(path.Base(uri)); err == nil {
		uri, conditions = path.Dir(uri), []string{"_id=" + path.Base(uri)}
	}
	target, known := contentURIs[uri]
	r.table = target[0]
	columns := strings.Fields(providerColumns[r.table])
	r.projection = pick(projection == "", columns, strings.Split(projection, ":"))
	switch {
	case !known:
		return "java.lang.IllegalStateException: Could not find provider: " + strings.Split(uri, "/")[0]
	case (r.table == smsTable || r.table == callsTable) && (p.faults[ContentDenied] || !p.since(android10)):
		return "java.lang.SecurityException: Permission Denial: opening provider " + uri + " from (null) (pid=20001, uid=2000) requires android.permission." +
			pick(r.table == smsTable, "READ_SMS", "READ_CALL_LOG")
	}
	for _, column := range slices.Concat(r.projection, slices.Collect(maps.Keys(r.values))) {
		if !slices.Contains(columns, column) {
			return "java.lang.IllegalArgumentException: Invalid column " + column
		}
	}
	for _, part := range []string{target[1], condition} {
		if part != "" {
			conditions = append(conditions, "("+part+")")
		}
	}
	var err error
	if r.selects, err = where.Parse(strings.Join(conditions, " AND "), columns); err != nil {
		return "android.database.sqlite.SQLiteException: " + err.Error()
	}
	return ""
}

func (p *Phone) query(c *call, r contentRequest) int {
	rows := slices.Clone(p.tables[r.table])
	switch r.table {
	case phonesTable:
		rows = p.phoneNumbers()
	case eventsTable:
		rows = p.events()
	}
	rows = slices.DeleteFunc(rows, func(row Row) bool { return !r.selects(row) })
	order, limit, _ := strings.Cut(strings.ToLower(cmp.Or(r.order, pick(r.table == smsTable, "date desc", "_id"))), " limit ")
	for _, term := range slices.Backward(strings.Split(order, ",")) {
		column, direction, _ := strings.Cut(strings.TrimSpace(term), " ")
		if direction == "desc" { // ties too come newest first
			slices.Reverse(rows)
		}
		slices.SortStableFunc(rows, func(a, b Row) int { return where.Compare(a[column], b[column]) * pick(direction == "desc", -1, 1) })
	}
	if n, err := strconv.Atoi(limit); err == nil && n >= 0 {
		rows = rows[:min(n, len(rows))]
	}
	if len(rows) == 0 {
		return c.Say("No result found.")
	}
	for i, row := range rows {
		cells := make([]string, len(r.projection))
		for j, column := range r.projection {
			value, set := row[column]
			cells[j] = column + "=" + pick(set, value, "NULL")
		}
		c.Say("Row: %d %s", i, strings.Join(cells, ", "))
	}
	return 0
}

func (p *Phone) write(r contentRequest) {
	switch {
	case r.table == smsTable || r.table == phonesTable: // only the SMS app may write, and the shell is not told
	case r.verb == "insert" && r.table == rawContacts:
		p.addRawContact(r.values)
	case r.verb == "insert":
		if r.table == eventsTable {
			r.values["deleted"] = "0"
		}
		insert(p.tables, r.table, r.values)
	case r.verb == "delete" && r.table == eventsTable:
		p.deleteEvents(r)
	case r.verb == "delete":
		for _, row := range p.tables[r.table] {
			if r.table == rawContacts && r.selects(row) { // its names and numbers go with it
				p.tables[contactData] = slices.DeleteFunc(p.tables[contactData], func(data Row) bool { return data["raw_contact_id"] == row["_id"] })
			}
		}
		p.tables[r.table] = slices.DeleteFunc(p.tables[r.table], func(row Row) bool { return r.selects(row) })
	default:
		for _, row := range p.tables[r.table] {
			if r.selects(row) {
				maps.Copy(row, r.values)
			}
		}
	}
}
