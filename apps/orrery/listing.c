/* One description of the facts, two ways of printing it. */
#include "apps/orrery/listing.h"

#include "apps/orrery/text.h"

static struct {
	bool json, tabular;
	unsigned sections, items, facts;
} listing;

void listing_begin(bool json)
{
	listing.json = json;
	fputs(json ? "{\n  \"version\": 1" : "", stdout);
}

static void end_section(void)
{
	if (listing.sections && listing.json)
		fputs(listing.items ? "}\n  ]" : "]", stdout);
	else if (listing.sections)
		puts(listing.items ? "" : " none");
}

void listing_end(void)
{
	end_section();
	fputs(listing.json ? "\n}\n" : "", stdout);
}

static void print_key(const char *key)
{
	for (; *key; key++)
		putchar(*key == '_' ? ' ' : *key);
}

void listing_section(const char *key, bool tabular)
{
	end_section();
	if (listing.json) {
		printf(",\n  \"%s\": [", key);
	} else {
		print_key(key);
		putchar(':');
	}
	listing.sections++;
	listing.items = 0;
	listing.tabular = tabular;
}

void listing_item(const char *name)
{
	if (listing.json) {
		fputs(listing.items ? "},\n    {\"name\": " : "\n    {\"name\": ", stdout);
		write_json_string(stdout, name);
	} else {
		printf("\n  %s", name);
	}
	listing.items++;
	listing.facts = 0;
}

static void begin_fact(const char *key)
{
	if (listing.json) {
		printf(", \"%s\": ", key);
		return;
	}
	const char *separator = listing.facts++ ? ", " : ": ";
	fputs(listing.tabular ? separator : "\n    ", stdout);
	print_key(key);
	fputs(listing.tabular ? " " : ": ", stdout);
}

void listing_text(const char *key, const char *text)
{
	begin_fact(key);
	if (listing.json)
		write_json_string(stdout, text);
	else
		fputs(text, stdout);
}

void listing_number(const char *key, double number)
{
	begin_fact(key);
	printf("%.15g", number);
}

void listing_bytes(const char *key, size_t bytes)
{
	begin_fact(key);
	if (listing.json)
		printf("%zu", bytes);
	else
		fputs(byte_size((double)bytes).text, stdout);
}

void listing_flag(const char *key, bool flag)
{
	static const char *const words[2][2] = {{"no", "yes"}, {"false", "true"}};
	begin_fact(key);
	fputs(words[listing.json][flag], stdout);
}
