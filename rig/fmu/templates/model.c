/* {{ title }}. It is generated from the rig's own step: change the car's file, and not this. */

/* Fused multiply-adds would change the last bits, and the car would drift from the rig's. */
#if defined(__clang__)
#pragma STDC FP_CONTRACT OFF
#elif defined(__GNUC__)
#pragma GCC optimize("fp-contract=off")
#elif defined(_MSC_VER)
#pragma fp_contract(off)
#endif

#include "{{ id }}_model.h"

#include <math.h>
#include <stdint.h>
#include <string.h>

{% for name in ("parameters", "inputs") %}
const {{ id }}_{{ name }} {{ id }}_default_{{ name }} = {
{% for variable in groups[name] %}
    .{{ variable.name }} = {{ variable.start }},
{% endfor %}
};

{% endfor %}
/* The car's constants. Many derive from others, so none can be changed alone. */
{% for name, value in constants.items() %}
#define {{ name }} {{ value }}
{% endfor %}

enum {
{% for name in memory %}
    {{ name }},
{% endfor %}
};

static void start_car(const {{ id }}_parameters *parameters, double *restrict car) {
{{ start }}
}

static void tick_car(const {{ id }}_inputs *inputs, double *restrict car) {
{{ tick }}
}

static void read_car(const double *car, {{ id }}_outputs *restrict outputs) {
{{ read }}
}

/* Looks at the bits, since a compiler may be told to assume that every number is finite. */
static int is_finite(double value) {
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return (bits >> 52 & 0x7ff) != 0x7ff;
}

static double nearest(double value) { return (int)(value + (value < 0 ? -0.5 : 0.5)); }

enum { INPUTS = {{ groups.inputs | length }} };
typedef union {
    {{ id }}_inputs named;
    double all[INPUTS];
} Inputs;

static const double LEAST[INPUTS] = {
    {{ groups.inputs | map(attribute="least") | join(", ") | wordwrap(96) | indent }}
};
static const double MOST[INPUTS] = {
    {{ groups.inputs | map(attribute="most") | join(", ") | wordwrap(96) | indent }}
};
static const char *const PROBLEMS[INPUTS] = {
{% for one in groups.inputs %}
    "{{ one.name }} {{ "must stay 0, since the car has no such part" if one.least == one.most else "is not a finite number" }}.",
{% endfor %}
};

/* Holds each input within its range and rounds each switch, or says which input is wrong. */
static const char *mend(Inputs *inputs) {
    int index;
    for (index = 0; index < INPUTS; index++) {
        double value = inputs->all[index], least = LEAST[index], most = MOST[index];
        if (!is_finite(value) || (least == most && value != least)) return PROBLEMS[index];
        inputs->all[index] = value < least ? least : value > most ? most : value;
    }
{% for one in groups.inputs if one.is_whole %}
    inputs->named.{{ one.name }} = nearest(inputs->named.{{ one.name }});
{% endfor %}
    return NULL;
}

/* Has hardly a branch, so that the usual case takes a few vector instructions. */
static int need_no_mending(const {{ id }}_inputs *inputs) {
    int64_t are_in_range = 1;
    int index;
    for (index = 0; index < INPUTS; index++) {
        double value;
        memcpy(&value, (const char *)inputs + index * sizeof value, sizeof value);
        are_in_range &= (value >= LEAST[index]) & (value <= MOST[index]);
    }
    return are_in_range
{%- for one in groups.inputs if one.is_whole %}

        && inputs->{{ one.name }} == (int)inputs->{{ one.name }}
{%- endfor %};
}

const char *{{ id }}_start({{ id }}_car *car, const {{ id }}_parameters *parameters) {
    {{ id }}_car tried;
{% for one in groups.parameters %}
    if (!is_finite(parameters->{{ one.name }}) || parameters->{{ one.name }} < {{ one.least }}
        || parameters->{{ one.name }} > {{ one.most }})
        return "{{ one.name }} must be a number from {{ "%g" % one.least }} to {{ "%g" % one.most }}.";
{% endfor %}
    memset(car, 0, sizeof *car);
    start_car(parameters, car->memory);

    /* A trial tick gives the loads and forces at time 0. */
    tried = *car;
    tick_car(&{{ id }}_default_inputs, tried.memory);
    memcpy(car->memory + {{ readings[0] }}, tried.memory + {{ readings[0] }}, {{ readings | length }} * sizeof(double));
    return NULL;
}

const char *{{ id }}_step({{ id }}_car *car, const {{ id }}_inputs *inputs, long ticks) {
    Inputs mended;
    if (!need_no_mending(inputs)) {
        const char *problem;
        mended.named = *inputs;
        if ((problem = mend(&mended))) return problem;
        inputs = &mended.named;
    }
    for (; ticks > 0; ticks--) tick_car(inputs, car->memory);
    return NULL;
}

void {{ id }}_read(const {{ id }}_car *car, {{ id }}_outputs *outputs) {
    read_car(car->memory, outputs);
}
