/* The table reader: every way of saving a table gives the same bodies, and every bad one names its line. */
#include "apps/nbody/table.h"
#include "tests/support/suite.h"

static bool read_bytes(const char *bytes, size_t size, struct bodies *bodies, struct table_error *error)
{
	FILE *file = fmemopen((void *)bytes, size, "r");
	ck_assert_ptr_nonnull(file);
	bool good = table_read(file, bodies, error);
	fclose(file);
	return good;
}

static void expect_the_two_bodies(const char *bytes, size_t size)
{
	const struct nbody_body wanted[] = {
		{.mass = 0.5, .position = {1, -2.25, 3}, .velocity = {4, 5, 0.006}},
		{.mass = 2, .position = {7, 8, 9}, .velocity = {-1, 0, 1.5}}};
	struct bodies bodies;
	struct table_error error = {""};
	ck_assert_msg(read_bytes(bytes, size, &bodies, &error), "%s\n%s", bytes, error.message);
	ck_assert_uint_eq(bodies.count, 2);
	for (size_t i = 0; i < 2; i++) {
		ck_assert_double_eq(bodies.body[i].mass, wanted[i].mass);
		for (int k = 0; k < 3; k++) {
			ck_assert_double_eq(bodies.body[i].position[k], wanted[i].position[k]);
			ck_assert_double_eq(bodies.body[i].velocity[k], wanted[i].velocity[k]);
		}
	}
	bodies_free(&bodies);
}

#define FIRST "0.5 1 -2.25 3 4 5 0.006"
#define SECOND "2 7 8 9 -1 0 1.5"

static const char *const good[] = {
	FIRST "\n" SECOND "\n",
	FIRST "\n" SECOND,
	FIRST "\r\n\r\n" SECOND "\r\n\r\n",
	FIRST "\r" SECOND "\r",
	"\uFEFF" FIRST "\n" SECOND "\n",
	"Run 12 of 2024, with 2 bodies\n\n  " FIRST "  # the light one\n% a note\n// another\n" SECOND "\n",
	"0.5\t1\t-2.25\t3\t4\t5\t6e-3\t\n+2\t7\t8\t9\t\u22121\t0\t0.15D+01\n",
	"m,x,y,z,vx,vy,vz\n0.5, 1, -2.25, 3, 4, 5, 0.006\n,,,,,,\n\"2\",\"7\",8,9,-1,0,1.5,\n",
	"Cluster;;;;;;\nMasse;x;y;z;u;v;w\n0,5;1;-2,25;3;4;5;0,006\n2;7;8;9;-1;0;1,5\n",
	"0,5 1 -2,25 3 4 5 0,006\n2 7 8 9 -1 0 1,5\n",
	"# x y z vx vy vz m\n1 -2.25 3 4 5 0.006 0.5\n7 8 9 -1 0 1.5 2\n",
	"# columns: M (Msun) X (pc) Y (pc) Z (pc) V_x V_y V_z\n" FIRST "\n" SECOND "\n",
	",name,x,y,z,mass [kg],vx,vy,vz\n0,\"Sun, the\",1,-2.25,3,0.5,4,5,0.006\n1,,7,8,9,2,-1,0,1.5\n",
	"m x y z vx vy vz\n--- --- ---\n" FIRST "\nm x y z vx vy vz\n" SECOND "\n",
};

START_TEST(saved_tables_read_like_clean_ones)
{
	expect_the_two_bodies(good[_i], strlen(good[_i]));
}
END_TEST

START_TEST(utf16_reads_like_utf8)
{
	static const unsigned short text[] = u"\uFEFF" FIRST "\r\n" SECOND "\r\n";
	expect_the_two_bodies((const char *)text, sizeof text - sizeof *text);
}
END_TEST

static const struct {
	const char *text, *message;
} bad[] = {
	{"# nothing\n", "line 1: the file ends with no bodies"},
	{FIRST "\n2 7 8 9 -1 0\n", "line 2: the row is short: 6 of 7"},
	{"0.5 1 2\n" SECOND "\n", "line 1: the row is short"},
	{"0.5 1 x 3 4 5 6\n" SECOND "\n", "line 1: y is 'x', which is not a number"},
	{FIRST "\n\n2 7 NaN 9 -1 0 1\n", "line 3: y is 'NaN', which is NaN"},
	{FIRST "\n2 7 8 9 1e999 0 1\n", "line 2: vx is '1e999', which is infinite"},
	{FIRST "\n2 7 8 9 1e31 0 1\n", "line 2: the velocity is"},
	{FIRST "\n-2 7 8 9 -1 0 1\n", "line 2: the mass is negative"},
	{"1,2,3,4,5,6,7\n1,2,,4,5,6,7\n", "line 2: y is empty"},
	{FIRST "\n#DIV/0! 7 8 9 -1 0 1\n", "line 2: mass is '#DIV/0!'"},
	{FIRST "\n2 7 8 9 -1 0 1.#INF00\n", "line 2: vz is '1.#INF00'"},
	{"1 " FIRST "\n", "line 1: the row has 8 values, not 7"},
	{"x y z vx vy vz q\n" FIRST "\n", "line 1: the header names no 'mass' column"},
	{"m x y z vx vy vz x\n" FIRST " 1\n", "line 1: the header names 'x' twice"},
	{FIRST "\nTotal\n", "line 2: text among the bodies"},
	{FIRST "\n2 7 8", "line 2: the row is short: 3 of 7 values; the file may be cut off"},
	{"1 1 1 1 1 1 1.250e-03\n1 0 0 0 0 0 3.000e+00\n1 2 2 2 2 2 1.250", "line 3: the file seems cut off"},
	{FIRST "\n2 7 8 9 1,000 0 1\n", "line 2: a number has a comma, but line 1 has a decimal point"},
	{"1\t1,000\t0\t0\t0\t0\t0\n", "line 1: the comma in a number may be decimal or mark thousands"},
};

START_TEST(bad_tables_name_the_line_and_the_cause)
{
	struct bodies bodies;
	struct table_error error = {""};
	ck_assert_msg(!read_bytes(bad[_i].text, strlen(bad[_i].text), &bodies, &error), "%s", bad[_i].text);
	ck_assert_msg(strstr(error.message, bad[_i].message), "got: %s", error.message);
}
END_TEST

__attribute__((constructor)) static void add_tests(void)
{
	suite_add_loop("table", ON_CPUS, saved_tables_read_like_clean_ones, COUNT_OF(good));
	suite_add("table", ON_CPUS, utf16_reads_like_utf8, NULL);
	suite_add_loop("table", ON_CPUS, bad_tables_name_the_line_and_the_cause, COUNT_OF(bad));
}
