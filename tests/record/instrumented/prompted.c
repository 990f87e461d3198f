/* For each line "NAME COUNT" of its input, makes that many zones, at most 10 million a second, and
 * then makes the file NAME. They lie in a zone that ends only with the input. */
#include <ptop.h>
#include <stdio.h>
#include <unistd.h>

int main(void) {
    PTOP_ZONE("session");
    char name[64];
    for (long count; scanf("%63s %ld", name, &count) == 2;) {
        const ptop_id id = ptop_id_of(name);
        for (long i = 1; i <= count; i++) {
            ptop_zone_begin(id);
            ptop_zone_end(id);
            if (i % 10000 == 0)
                usleep(1000);
        }
        FILE *done = fopen(name, "w");
        if (!done || fclose(done) != 0)
            return 1;
    }
    return 0;
}
