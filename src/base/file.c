#include "base/file.h"

#include "base/hash.h"
#include "base/settings.h"
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

bool file_in_home(char *path, size_t size, const char *folder)
{
	const char *home = setting_text(SETTING_HOME) ? setting_text(SETTING_HOME) : getenv("HOME");
	return home && *home && (size_t)snprintf(path, size, "%s/.orrery/%s", home, folder) < size;
}

bool file_append_name(char *path, size_t size, const char *text, const char *suffix)
{
	enum { LONGEST = 180 };
	static const char safe[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_.";
	char name[LONGEST + 32] = "";
	size_t length = 0;
	const char *next = text;
	for (; *next && length < LONGEST; next++) {
		if (*next == ' ' || (strchr(safe, *next) && (*next != '.' || next != text)))
			name[length++] = *next == ' ' ? '+' : *next;
		else
			length += (size_t)snprintf(name + length, sizeof name - length, "%%%02X",
						   (unsigned char)*next);
	}
	if (*next)
		snprintf(name + length, sizeof name - length, "~%016llx",
			 (unsigned long long)hash_text(text));
	size_t used = strlen(path);
	return (size_t)snprintf(path + used, size - used, "/%s%s", name, suffix) < size - used;
}

static void make_folders(char *path)
{
	for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
		*slash = '\0';
		mkdir(path, 0777);
		*slash = '/';
	}
}

int file_replace(const char *path, void (*write)(FILE *stream, void *arg), void *arg)
{
	char temporary[PATH_MAX];
	if ((size_t)snprintf(temporary, sizeof temporary, "%s.XXXXXX", path) >= sizeof temporary)
		return -ENAMETOOLONG;
	make_folders(temporary);
	int descriptor = mkostemp(temporary, O_CLOEXEC);
	if (descriptor < 0)
		return -errno;
	FILE *stream = fdopen(descriptor, "w");
	if (stream)
		write(stream, arg);
	bool written = stream && !ferror(stream);
	written &= !(stream ? fclose(stream) : close(descriptor));
	if (written && !rename(temporary, path))
		return 0;
	int error = errno ? errno : EIO;
	unlink(temporary);
	return -error;
}
