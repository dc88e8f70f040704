/* Shows a failure of oneDNN, and needs nothing but the library:
 *
 *     cc repro.c -ldnnl -lm && ./a.out
 *
 * It exits 0 if the library is right, or declines the problem. A crash is a failure too: buffers
 * may lie against inaccessible pages, so that an access out of bounds raises SIGSEGV.
 * The calls and the data are at the end.
 */
#define _DEFAULT_SOURCE
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* ---- The C API, declared here because a build may come without its headers. */

typedef struct { int arg; void *memory; } dnnl_exec_arg_t;
const int *dnnl_version(void);
const char *dnnl_status2str(int);
const char *dnnl_fmt_tag2str(int);
size_t dnnl_memory_desc_get_size(const void *);
const void *dnnl_primitive_desc_query_md(const void *, int, int);
int dnnl_primitive_desc_query(const void *, int, int, void *);
int dnnl_primitive_desc_next_impl(void *);
enum { dnnl_unimplemented = 3, dnnl_query_impl_info_str = 8 };
$declarations

static void check(int status, const char *call, int may_decline) {
    if (!status) return;
    int declines = may_decline && status == dnnl_unimplemented;
    printf("%s: %s returned %s\n", declines ? "declined" : "FAILED", call, dnnl_status2str(status));
    exit(!declines);
}
#define CHECK(call) check(call, #call, 0)
#define DESCRIBE(call) check(call, #call, $may_decline)

int tag(const char *name) {
    for (int number = 0; strcmp(dnnl_fmt_tag2str(number), "unknown fmt_tag"); number++)
        if (!strcmp(dnnl_fmt_tag2str(number), name)) return number;
    printf("declined: this release has no layout %s\n", name);
    exit(0);
}

static const char *implementation(const void *pd) {
    const char *name;
    CHECK(dnnl_primitive_desc_query(pd, dnnl_query_impl_info_str, 0, &name));
    return name;
}

void show(const void *pd) { printf("implementation: %s\n", implementation(pd)); }

void pick(void *pd, const char *name) {
    while (strcmp(implementation(pd), name))
        if (dnnl_primitive_desc_next_impl(pd)) printf("declined: %s is not offered\n", name), exit(0);
}

/* Of whichever threading runtime the library brings. */
void omp_set_num_threads(int) __attribute__((weak));
void tbb_global_control(void *) __asm__("$tbb_create") __attribute__((weak));

static void use_threads(int count) {
    static struct { size_t value; void *reserved; int parameter; } limit;
    limit.value = count;
    if (omp_set_num_threads) omp_set_num_threads(count);
    if (tbb_global_control) tbb_global_control(&limit);
}

/* ---- Guarded memory. */

enum { ALIGNED, AGAINST_END, AGAINST_START };
enum { PLACEMENT = $placement, POISON = $poison, FENCE = 1 << 20, GUARD = 4096 };

typedef struct buffer {
    const char *name;
    unsigned char *start, *data, *before; /* `before` is what the pages from `start` must hold */
    size_t span;
    struct buffer *next;
} buffer_t;
static buffer_t *buffers;

static void *place(const char *name, size_t size, size_t alignment, int canary, const void *data) {
    size_t page = sysconf(_SC_PAGESIZE), span = (size + 2 * GUARD + page) / page * page;
    size_t offsets[] = {GUARD, (span - size) / alignment * alignment, 0};
    unsigned char *pages = mmap(0, span + 2 * FENCE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    buffer_t *it = malloc(sizeof *it);
    if (pages == MAP_FAILED || mprotect(pages + FENCE, span, PROT_READ | PROT_WRITE))
        perror("mmap"), exit(2);
    *it = (buffer_t){name, pages + FENCE, pages + FENCE + offsets[PLACEMENT], malloc(span), span, buffers};
    memset(it->start, canary, span);
    if (data) memcpy(it->data, data, size);
    else memset(it->data, POISON, size);
    memcpy(it->before, it->start, span);
    buffers = it;
    return it->data;
}

/* Around an input, 0xff is a NaN that spoils any result which uses it. */
void *input(const char *name, size_t size, const void *data) { return place(name, size, 1, 0xff, data); }
void *output(const char *name, size_t size, const void *data) { return place(name, size, 1, 0xaa, data); }

static buffer_t *named(const char *name) {
    buffer_t *it = buffers;
    while (it && strcmp(it->name, name)) it = it->next;
    return it;
}

static struct { const char *name; size_t size; } scratches[256];
static int scratch_count;

void *scratch(const char *name, const void *md) {
    if (named(name)) return named(name)->data;
    scratches[scratch_count].name = name;
    return place(name, scratches[scratch_count++].size = dnnl_memory_desc_get_size(md), 64, 0xaa, 0);
}

/* ---- Judging. */

typedef struct { char kind; int bits, mantissa, has_inf, has_nan; } type_t; /* kind: f, s or u */
typedef struct { size_t at; long double low, high; int also; } expected_t;
enum { MAY_BE_NAN = 1, SIGN_OF_ZERO = 2 };
static int failed;

static long double element(const unsigned char *data, size_t at, type_t type) {
    uint64_t code = 0, sign = (uint64_t)1 << (type.bits - 1);
    if (type.bits == 4) code = data[at / 2] >> at % 2 * 4 & 15;
    else memcpy(&code, data + at * (type.bits / 8), type.bits / 8);
    if (type.kind != 'f') return type.kind == 's' && code & sign ? code - 2.0L * sign : code;
    if (!type.mantissa) return code == 255 ? NAN : ldexpl(1, (int)code - 127); /* e8m0 */
    uint64_t one = (uint64_t)1 << type.mantissa, fraction = code % one;
    int exponent = code % sign / one, top = sign / one - 1;
    long double size = ldexpl(exponent ? one + fraction : fraction,
                              (exponent ? exponent : 1) - top / 2 - type.mantissa);
    if (exponent == top && type.has_inf) size = fraction ? NAN : INFINITY;
    else if (type.has_nan && code % sign == sign - 1) size = NAN;
    return code & sign ? -size : size;
}

/* `expected` is in row-major order, and then has the padding of any blocks. */
void compare(const char *name, type_t type, int rank, const size_t *shape,
             const expected_t *expected, size_t count) {
    buffer_t *it = named(name);
    size_t wrong = 0, elements = 1;
    for (int axis = 0; axis < rank; axis++) elements *= shape[axis];
    for (size_t i = 0; i < count; i++) {
        expected_t want = expected[i];
        size_t byte = it->data - it->start + want.at * type.bits / 8;
        memcpy(it->before + byte, it->start + byte, (type.bits + 7) / 8);
        long double got = element(it->data, want.at, type);
        int is_right = isnan(got) ? want.also & MAY_BE_NAN : got >= want.low && got <= want.high;
        if (want.also & SIGN_OF_ZERO && got == 0) is_right = !signbit(got) == !signbit(want.low);
        if (is_right || wrong++ >= 5) continue;
        printf("%s", name);
        for (size_t axis = 0, step = elements; i < elements && axis < (size_t)rank; axis++)
            step /= shape[axis], printf("[%zu]", i / step % shape[axis]);
        if (i >= elements) printf("'s padding at %zu", want.at);
        printf(": expected %.10Lg to %.10Lg, got %.10Lg\n", want.low, want.high, got);
    }
    if (wrong) printf("FAILED: %zu of %zu elements of %s are wrong\n", wrong, count, name);
    failed |= wrong > 0;
}

static int verdict(void) {
    for (int i = 0; i < scratch_count; i++) {
        buffer_t *it = named(scratches[i].name);
        memcpy(it->before + (it->data - it->start), it->data, scratches[i].size);
    }
    for (buffer_t *it = buffers; it; it = it->next)
        for (size_t at = 0; at < it->span; at++)
            if (it->start[at] != it->before[at]) {
                printf("FAILED: byte %td of %s must not be written\n", it->start + at - it->data, it->name);
                failed = 1;
                break;
            }
    if (!failed) puts("passed");
    return failed;
}

/* ---- The case. */

$data

int main(void) {
    setvbuf(stdout, 0, _IONBF, 0);
    $setup
    printf("oneDNN %d.%d.%d\n", dnnl_version()[0], dnnl_version()[1], dnnl_version()[2]);

    $calls

    $comparisons
    return verdict();
}
