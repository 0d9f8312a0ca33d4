// A mission for other tools: the vocabulary as a JSON Schema, and the mission's logic as a Graphviz graph.
#include "state.h"

// ---- JSON Schema ----

// Apostrophes stand for quotes. It ends inside the list of kinds.
static const char schema_head[] =
    "{'$schema':'http://json-schema.org/draft-07/schema#','title':'A gsys mission or prefab',\n"
    "'type':'object','additionalProperties':false,'properties':{\n"
    "'$schema':{'type':'string'},'title':{'type':'string'},'doc':{'type':'string'},\n"
    "'parameters':{'type':'object','additionalProperties':\n"
    "{'properties':{'default':{},'doc':{'type':'string'}},'additionalProperties':false}},\n"
    "'prefabs':{'type':'object','additionalProperties':{'anyOf':[{'type':'string'},{'$ref':'#'}]}},\n"
    "'objects':{'$ref':'#/definitions/objects'},'triggers':{'$ref':'#/definitions/triggers'}},\n"
    "'definitions':{\n"
    "'objects':{'type':'object','additionalProperties':{'$ref':'#/definitions/object'}},\n"
    "'triggers':{'type':'object','additionalProperties':{'allOf':[{'$ref':'#/definitions/trigger'}],\n"
    "'properties':{'only_if':{},'unless':{}},'propertyNames':\n"
    "{'enum':['on','if','do','times','always','cooldown','active','doc','only_if','unless']}}},\n"
    "'object':{'type':'object','oneOf':[{'required':['kind']},{'required':['prefab']}],\n"
    "'properties':{'prefab':{'description':'A member of prefabs, or a file.','type':'string'},\n"
    "'kind':{'anyOf':[{'$ref':'#/definitions/reference'}";

static void add_quoted(gsys_text *text, const char *json) {
    for (; *json; json++) gsys_text_add(text, *json == '\'' ? "\"" : (char[]){*json, 0});
}

static void add_kind_schema(gsys_text *text, const encounter_kind *kind) {
    add_quoted(text, "\n{'if':{'required':['kind'],'properties':{'kind':{'const':");
    gsys_text_json(text, kind->def.name);
    add_quoted(text, "}}},'then':{'additionalProperties':false,");
    gsys_schema_members(text, kind->keys);
    add_quoted(text, ",'kind':{},'only_if':{},'unless':{}");
    if (kind->number == KIND_GROUP)
        add_quoted(
            text, ",'objects':{'$ref':'#/definitions/objects'},'triggers':{'$ref':'#/definitions/triggers'}");
    gsys_text_add(text, "}}}");
}

gsys_result gsys_encounter_export_schema(const gsys_encounter *encounter, char *out, uint64_t capacity,
                                         uint64_t *size) {
    if (!encounter) return GSYS_ERR_ARGUMENT;
    gsys_text text = gsys_text_to(out, capacity);
    add_quoted(&text, schema_head);
    for (uint32_t i = 0; i < encounter->kinds.count; i++) {
        gsys_text_add(&text, ",\n{");
        gsys_schema_doc(&text, encounter->kinds.data[i]->def.doc);
        gsys_text_add(&text, "\"const\":");
        gsys_text_json(&text, encounter->kinds.data[i]->def.name);
        gsys_text_add(&text, "}");
    }
    gsys_text_add(&text, "]}},\"allOf\":[");
    for (uint32_t i = 0; i < encounter->kinds.count; i++) {
        if (i) gsys_text_add(&text, ",");
        add_kind_schema(&text, encounter->kinds.data[i]);
    }
    gsys_text_add(&text, "]},\n");
    // The triggers write their part straight into what is left of the buffer.
    uint64_t room = text.size < text.capacity ? text.capacity - text.size : 0, written = 0;
    gsys_trigger_export_schema(encounter->trigger, GSYS_TRIGGER_SCHEMA_DEFINITIONS,
                               room ? out + text.size : NULL, room, &written);
    text.size += written;
    gsys_text_add(&text, "}}\n");
    return gsys_text_finish(&text, size);
}

// ---- Graphviz ----

// A node's id is a letter and a key: 'o' for an object, 't' for a trigger, 'n' for a name that joins
// triggers.
typedef struct node {
    char sort;
    unsigned long long key;
} node;

typedef struct graph {
    const gsys_encounter *encounter;
    gsys_text text;
    gsys_env env; // a copy, because the call is `const`
    GSYS_ARRAY(gsys_trigger_clause) clauses;
    gsys_result result;
} graph;

static gsys_signature signature_of(const gsys_trigger_kind *kind) {
    return (gsys_signature){kind->name, kind->parameters, kind->parameter_count};
}

// Lists a trigger's clauses in the graph's scratch. A trigger that the host has removed has none.
static void list_clauses(graph *g, gsys_trigger_key key) {
    uint32_t total = g->clauses.count = 0;
    gsys_trigger_explain(g->encounter->trigger, key, NULL, 0, &total);
    if (g->result == GSYS_OK) g->result = gsys_array_reserve(&g->env, &g->clauses, total);
    if (g->result == GSYS_OK)
        gsys_trigger_explain(g->encounter->trigger, key, g->clauses.data, total, &g->clauses.count);
}

static void add_trigger_node(graph *g, gsys_trigger_key key) {
    gsys_trigger_status status = {.size = sizeof status};
    if (gsys_trigger_info(g->encounter->trigger, key, &status) != GSYS_OK) return;
    list_clauses(g, key);
    gsys_text_format(&g->text, "t%llx [shape=note, label=\"", (unsigned long long)key);
    gsys_text_dot(&g->text, status.name);
    gsys_text_add(&g->text, "\\n");
    for (uint32_t i = 0; i < g->clauses.count; i++) {
        const gsys_trigger_clause *clause = &g->clauses.data[i];
        const char *label = clause->depth                         ? ""
                            : i == 0                              ? "on "
                            : clause->type == GSYS_TYPE_CONDITION ? "if "
                                                                  : "do ";
        gsys_text_format(&g->text, "%*s%s", (int)clause->depth * 4, "", label);
        gsys_text_dot(&g->text, clause->kind->name);
        gsys_values_text(&g->text, signature_of(clause->kind), clause->values, gsys_text_dot);
        gsys_text_add(&g->text, "\\l");
    }
    gsys_text_add(&g->text, "\"];\n");
}

// Adds the objects from `first` up to `end`, each group as a cluster.
static void add_object_nodes(graph *g, uint32_t first, uint32_t end) {
    const mission *plan = &g->encounter->plan;
    for (uint32_t i = first; i < end; i = plan->objects.data[i].end) {
        const mission_object *object = &plan->objects.data[i];
        bool is_group = object_is(object, KIND_GROUP);
        if (is_group) gsys_text_format(&g->text, "subgraph cluster_%u {\nlabel=\"\";\n", i);
        const char *shape = is_group ? "folder" : object_is_objective(object) ? "box, peripheries=2" : "box";
        gsys_text_format(&g->text, "o%llx [shape=%s, style=\"%s%s\", label=\"",
                         (unsigned long long)object->key, shape,
                         is_group || object_is_objective(object) ? "" : "rounded,",
                         object->starts_active ? "solid" : "dashed");
        gsys_text_dot(&g->text, object->name);
        gsys_text_add(&g->text, "\\n");
        gsys_text_dot(&g->text, object->kind->def.name);
        if (object->title != object->name) {
            gsys_text_add(&g->text, ": ");
            gsys_text_dot(&g->text, object->title);
        }
        // Its own keys, without the title and the others that every object has.
        gsys_signature keys = object->kind->keys;
        keys.count = object->kind->def.parameter_count;
        if (object->is_optional) gsys_text_add(&g->text, " (optional)");
        gsys_text_add(&g->text, "\\n");
        gsys_values_text(&g->text, keys, object->values, gsys_text_dot);
        gsys_text_add(&g->text, "\"];\n");
        if (!is_group) continue;
        add_object_nodes(g, i + 1, object->end);
        for (uint32_t at = object->last_trigger; at != GSYS_NONE; at = plan->triggers.data[at].earlier) {
            add_trigger_node(g, plan->triggers.data[at].key);
        }
        gsys_text_add(&g->text, "}\n");
    }
}

// The node of a name, which is added if it is neither an object nor a trigger. Its sort is 0 if it has none.
static node node_of(graph *g, const gsys_parameter *parameter, const gsys_value *name) {
    const char *domain = parameter->domain;
    if (!domain || !name->text || name->flags ||
        gsys_words_find("clock|state|signal|tag", domain) != GSYS_NONE)
        return (node){0};
    if (strcmp(domain, "trigger") == 0) return (node){'t', name->id};
    if (strcmp(domain, "object") == 0 || gsys_encounter_find_kind(g->encounter, domain))
        return (node){encounter_find(g->encounter, name->id) == GSYS_NONE ? 0 : 'o', name->id};
    node joint = {'n', name->id ^ gsys_hash_name(domain)};
    gsys_text_format(&g->text, "n%llx [shape=plain, label=\"", joint.key);
    gsys_text_dot(&g->text, domain);
    gsys_text_add(&g->text, " ");
    gsys_text_dot(&g->text, name->text);
    gsys_text_add(&g->text, "\"];\n");
    return joint;
}

// Joins a trigger to what one of its clauses hears, tests or acts on. What a clause only uses, such as the
// region that it picks units from, is left to the label: arrows for those would bury the story.
static void add_edges(graph *g, const gsys_trigger_clause *clause, bool acts) {
    node trigger = {'t', clause->key};
    for (uint32_t i = 0; i < clause->kind->parameter_count; i++) {
        const gsys_parameter *parameter = &clause->kind->parameters[i];
        const gsys_value *value = &clause->values[i];
        if (parameter->type != GSYS_TYPE_NAME ||
            (acts && i > 0 && !(parameter->flags & GSYS_PARAMETER_DECLARES)))
            continue;
        bool is_list = parameter->flags & GSYS_PARAMETER_LIST;
        for (uint32_t j = 0; j < (is_list ? value->count : 1); j++) {
            node other = node_of(g, parameter, is_list ? &value->items[j] : value);
            if (!other.sort) continue;
            node from = acts ? trigger : other, to = acts ? other : trigger;
            gsys_text_format(&g->text, "%c%llx -> %c%llx [style=%s, label=\"", from.sort, from.key, to.sort,
                             to.key, clause->type == GSYS_TYPE_CONDITION ? "dashed" : "solid");
            gsys_text_dot(&g->text, clause->kind->name);
            gsys_text_add(&g->text, "\"];\n");
        }
    }
}

static void add_all_edges(graph *g) {
    const mission *plan = &g->encounter->plan;
    for (uint32_t i = 0; i < plan->objects.count; i++) {
        const mission_object *object = &plan->objects.data[i];
        if (object->group == GSYS_NONE || !object->starts_active) continue;
        gsys_text_format(&g->text, "o%llx -> o%llx;\n",
                         (unsigned long long)plan->objects.data[object->group].key,
                         (unsigned long long)object->key);
    }
    for (uint32_t i = 0; i < plan->triggers.count; i++) {
        list_clauses(g, plan->triggers.data[i].key);
        for (uint32_t j = 0; j < g->clauses.count; j++)
            add_edges(g, &g->clauses.data[j], j > 0 && g->clauses.data[j].type != GSYS_TYPE_CONDITION);
    }
}

gsys_result gsys_encounter_export_graphviz(const gsys_encounter *encounter, char *out, uint64_t capacity,
                                           uint64_t *size) {
    if (!encounter) return GSYS_ERR_ARGUMENT;
    const mission *plan = &encounter->plan;
    graph g = {.encounter = encounter, .text = gsys_text_to(out, capacity), .env = encounter->base.env};
    gsys_text_add(&g.text, "digraph mission {\nrankdir=LR;\nnewrank=true;\nlabelloc=t;\nlabel=\"");
    gsys_text_dot(&g.text, plan->title);
    gsys_text_add(&g.text, "\";\n");
    add_object_nodes(&g, 0, plan->objects.count);
    for (uint32_t i = 0; i < plan->triggers.count; i++) {
        if (plan->triggers.data[i].group == GSYS_NONE) add_trigger_node(&g, plan->triggers.data[i].key);
    }
    add_all_edges(&g);
    gsys_text_add(&g.text, "}\n");
    gsys_array_free(&g.env, &g.clauses);
    GSYS_TRY(g.result);
    return gsys_text_finish(&g.text, size);
}
