/* A run in the Paje format, for ViTE and PajeNG. Times are milliseconds, and events must come in their order.
 */
#include "apps/common/options.h"
#include "apps/orrery/views.h"

#include <inttypes.h>

static const char definitions[] =
	"%EventDef PajeDefineContainerType 1\n"
	"% Alias string\n% Type string\n% Name string\n%EndEventDef\n"
	"%EventDef PajeDefineStateType 2\n"
	"% Alias string\n% Type string\n% Name string\n%EndEventDef\n"
	"%EventDef PajeDefineEventType 3\n"
	"% Alias string\n% Type string\n% Name string\n%EndEventDef\n"
	"%EventDef PajeDefineVariableType 4\n"
	"% Alias string\n% Type string\n% Name string\n% Color color\n%EndEventDef\n"
	"%EventDef PajeDefineEntityValue 5\n"
	"% Alias string\n% Type string\n% Name string\n% Color color\n%EndEventDef\n"
	"%EventDef PajeCreateContainer 6\n"
	"% Time date\n% Alias string\n% Type string\n% Container string\n"
	"% Name string\n%EndEventDef\n"
	"%EventDef PajeDestroyContainer 7\n"
	"% Time date\n% Name string\n% Type string\n%EndEventDef\n"
	"%EventDef PajePushState 8\n"
	"% Time date\n% Container string\n% Type string\n% Value string\n"
	"% Label string\n%EndEventDef\n"
	"%EventDef PajePopState 9\n"
	"% Time date\n% Container string\n% Type string\n%EndEventDef\n"
	"%EventDef PajeSetVariable 10\n"
	"% Time date\n% Container string\n% Type string\n% Value double\n%EndEventDef\n"
	"%EventDef PajeNewEvent 11\n"
	"% Time date\n% Container string\n% Type string\n% Value string\n%EndEventDef\n"
	"1 P 0 Program\n1 W P Worker\n1 L P Link\n1 N P Node\n"
	"2 T W Task\n2 C L Copy\n3 E P Mark\n4 M N Bytes \"0.2 0.4 0.8\"\n"
	"5 pinned C \"pinned copy\" \"0.4 0.5 0.6\"\n"
	"5 pageable C \"pageable copy\" \"0.9 0.4 0.2\"\n";

enum step_kind { STEP_START, STEP_END, STEP_MEMORY, STEP_MARK };

struct step {
	uint64_t time;
	uint32_t index;
	enum step_kind kind;
};

/* Paje has no escapes, and no empty strings. */
static void write_text(FILE *out, const char *text)
{
	fputs(*text ? " \"" : " \"-", out);
	for (; *text; text++)
		fputc_unlocked(*text == '"' ? '\'' : *text, out);
	fputc('"', out);
}

static void begin_line(FILE *out, int event, uint64_t ns)
{
	fprintf(out, "%d %" PRIu64 ".%06u ", event, ns / 1000000, (unsigned)(ns % 1000000));
}

static void write_containers(const struct run *run, FILE *out)
{
	static const char *const colours[] = {"0.2 0.5 0.8", "0.9 0.6 0.1", "0.2 0.7 0.5", "0.8 0.4 0.7",
					      "0.5 0.4 0.8", "0.6 0.7 0.2", "0.3 0.7 0.8", "0.7 0.5 0.3"};
	for (uint32_t c = 0; c < run->codelet_count; c++) {
		fprintf(out, "5 orrery_codelet_%u T", c);
		write_text(out, run_text(run, run->codelets[c]));
		fprintf(out, " \"%s\"\n", colours[c % (sizeof colours / sizeof *colours)]);
	}
	fputs("6 0 p P 0 program\n", out);
	const struct run_row *rows = run->rows.items;
	for (size_t i = 0; i < run->rows.count; i++) {
		fprintf(out, "6 0 r%zu %c p", i, rows[i].is_link ? 'L' : 'W');
		write_text(out, row_title(run, &rows[i]).text);
		fputc('\n', out);
	}
	for (uint32_t i = 0; i < run->nodes.count; i++) {
		fprintf(out, "6 0 n%u N p", i);
		write_text(out, node_title(run, i).text);
		fputc('\n', out);
	}
}

static void write_span(const struct run *run, const struct step *step, FILE *out)
{
	const struct run_span *span = (const struct run_span *)run->spans.items + step->index;
	bool is_link = ((const struct run_row *)run->rows.items)[span->key].is_link;
	begin_line(out, step->kind == STEP_START ? 8 : 9, step->time);
	fprintf(out, "r%" PRIu64 " %c", span->key, is_link ? 'C' : 'T');
	if (step->kind == STEP_END)
		return;
	if (is_link)
		fputs(((const struct run_copy *)run->copies.items)[span->item].pageable ? " pageable"
											: " pinned",
		      out);
	else
		fprintf(out, " orrery_codelet_%u",
			((const struct run_task *)run->tasks.items)[span->item].codelet);
	write_text(out, span_name(run, span));
}

static void write_step(const struct run *run, const struct step *step, FILE *out)
{
	if (step->kind == STEP_MEMORY) {
		const struct run_sample *sample = (const struct run_sample *)run->memory.items + step->index;
		begin_line(out, 10, step->time);
		fprintf(out, "n%u M %" PRIu64, sample->node, sample->bytes);
	} else if (step->kind == STEP_MARK) {
		begin_line(out, 11, step->time);
		fputs("p E", out);
		write_text(out, run_text(run, ((const struct run_mark *)run->marks.items)[step->index].text));
	} else {
		write_span(run, step, out);
	}
	fputc('\n', out);
}

static bool order_steps(const struct run *run, struct table *steps)
{
	struct step *step =
		table_add(steps, 2 * run->spans.count + run->memory.count + run->marks.count, sizeof *step);
	if (!step)
		return false;
	const struct run_span *spans = run->spans.items;
	for (uint32_t i = 0; i < run->spans.count; i++) {
		*step++ = (struct step){(uint64_t)spans[i].start, i, STEP_START};
		*step++ = (struct step){(uint64_t)spans[i].end, i, STEP_END};
	}
	for (uint32_t i = 0; i < run->memory.count; i++)
		*step++ =
			(struct step){((const struct run_sample *)run->memory.items)[i].time, i, STEP_MEMORY};
	for (uint32_t i = 0; i < run->marks.count; i++)
		*step++ = (struct step){((const struct run_mark *)run->marks.items)[i].time, i, STEP_MARK};
	return table_sort(steps, sizeof *step);
}

void write_paje(const struct run *run, FILE *out)
{
	struct table steps = {0};
	if (!order_steps(run, &steps))
		app_fatal("%s", run_no_space);
	fputs(definitions, out);
	write_containers(run, out);
	for (size_t i = 0; i < steps.count; i++)
		write_step(run, (const struct step *)steps.items + i, out);
	begin_line(out, 7, (uint64_t)run->length);
	fputs("p P\n", out);
	table_free(&steps);
}
