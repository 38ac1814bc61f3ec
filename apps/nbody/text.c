/* Reads a whole text file, of bounded size. */
#include "apps/nbody/text.h"

#include "apps/common/memory.h"

#include <errno.h>
#include <iconv.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static const char too_large[] = "the file is larger than a table may be (1 GiB); use an HDF5 snapshot";

static char *read_all(FILE *file, size_t limit, size_t *size, const char **problem)
{
	struct stat status;
	if (fstat(fileno(file), &status) == 0 && (size_t)status.st_size > limit) {
		*problem = too_large;
		return NULL;
	}
	char *bytes = NULL;
	FILE *copy = open_memstream(&bytes, size);
	char piece[BUFSIZ];
	size_t total = 0;
	for (size_t length = 1; copy && length > 0 && total <= limit; total += length) {
		length = fread(piece, 1, sizeof piece, file);
		if (fwrite(piece, 1, length, copy) != length)
			break;
	}
	*problem = total > limit ? too_large : NULL;
	if (!*problem && (!copy || !feof(file)))
		*problem = strerror(errno);
	if (copy)
		fclose(copy);
	if (!*problem)
		return bytes;
	free(bytes);
	return NULL;
}

/* Frees `bytes`. */
static char *from_utf16(char *bytes, size_t *size)
{
	size_t room = 2 * *size;
	char *text = app_calloc(room + 1, 1);
	char *in = bytes;
	char *out = text;
	iconv_t converter = iconv_open("UTF-8", "UTF-16");
	bool whole = iconv(converter, &in, size, &out, &room) != (size_t)-1;
	iconv_close(converter);
	free(bytes);
	*size = (size_t)(out - text);
	if (whole)
		return text;
	free(text);
	return NULL;
}

static void simplify(char *text)
{
	static const struct {
		const char *from, *to;
	} plain[] = {{"\uFEFF", ""}, {"\u2212", "-"}, {"\u00A0", " "}, {"\x1A", ""}};
	const size_t count = sizeof plain / sizeof *plain;
	char *out = text;
	while (*text) {
		size_t i = *text >= ' ' && *text <= '~' ? count : 0;
		while (i < count && strncmp(text, plain[i].from, strlen(plain[i].from)) != 0)
			i++;
		if (i == count) {
			*out++ = *text++;
		} else {
			text += strlen(plain[i].from);
			out = mempcpy(out, plain[i].to, strlen(plain[i].to));
		}
	}
	*out = '\0';
}

char *text_read(FILE *file, size_t limit, const char **problem)
{
	size_t size = 0;
	char *text = read_all(file, limit, &size, problem);
	if (!text)
		return NULL;
	if (strncmp(text, "\xFF\xFE", 2) == 0 || strncmp(text, "\xFE\xFF", 2) == 0)
		text = from_utf16(text, &size);
	if (!text || strlen(text) != size) {
		*problem = "this is neither an HDF5 snapshot nor a text table in UTF-8 or UTF-16";
		free(text);
		return NULL;
	}
	simplify(text);
	return text;
}
