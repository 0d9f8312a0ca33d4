// Exports for other tools: the vocabulary as a JSON Schema, and the mission's flow as a Graphviz graph.
#include "state.h"

// ---- JSON Schema ----

// The start of the schema, with apostrophes in place of quotes. It ends inside the list of kinds.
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

// Adds text, turning each apostrophe into a quote.
static void add_with_quotes(gsys_text *text, const char *json) {
    for (; *json; json++) gsys_text_add(text, *json == '\'' ? "\"" : (char[]){*json, 0});
}

static void add_kind_schema(gsys_text *text, const encounter_kind *kind) {
    add_with_quotes(text, "\n{'if':{'required':['kind'],'properties':{'kind':{'const':");
    gsys_text_json(text, kind->def.name);
    add_with_quotes(text, "}}},'then':{'additionalProperties':false,");
    gsys_schema_members(text, kind->keys);
    add_with_quotes(text, ",'kind':{},'only_if':{},'unless':{}");
    if (kind->index == KIND_GROUP)
        add_with_quotes(
            text, ",'objects':{'$ref':'#/definitions/objects'},'triggers':{'$ref':'#/definitions/triggers'}");
    gsys_text_add(text, "}}}");
}

gsys_result gsys_encounter_export_schema(const gsys_encounter *encounter, char *out, uint64_t capacity,
                                         uint64_t *size) {
    if (!encounter) return GSYS_ERR_ARGUMENT;
    gsys_text text = gsys_text_to(out, capacity);
    add_with_quotes(&text, schema_head);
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
    // The trigger module writes its definitions directly into the rest of the buffer.
    uint64_t remaining = text.size < text.capacity ? text.capacity - text.size : 0, written = 0;
    gsys_trigger_export_schema(encounter->trigger, GSYS_TRIGGER_SCHEMA_DEFINITIONS,
                               remaining ? out + text.size : NULL, remaining, &written);
    text.size += written;
    gsys_text_add(&text, "}}\n");
    return gsys_text_finish(&text, size);
}

// ---- Graphviz ----

// A node's Graphviz id is its type followed by its key.
typedef struct graph_node {
    // 'o' for an object, 't' for a trigger, 'n' for another name, such as an event's; 0 for no node.
    char type;
    unsigned long long key;
} graph_node;

typedef struct graph_writer {
    const gsys_encounter *encounter;
    gsys_text text;
    gsys_env env; // a copy of the encounter's, which a `const` call must not change
    GSYS_ARRAY(gsys_trigger_clause) clauses;
    gsys_result result; // the first failure
} graph_writer;

static gsys_signature signature_of(const gsys_trigger_kind *kind) {
    return (gsys_signature){kind->name, kind->parameters, kind->parameter_count};
}

// Lists a trigger's clauses in `graph->clauses`. A trigger that the host has removed has none.
static void list_clauses(graph_writer *graph, gsys_trigger_key key) {
    uint32_t total = graph->clauses.count = 0;
    gsys_trigger_explain(graph->encounter->trigger, key, NULL, 0, &total);
    if (graph->result == GSYS_OK) graph->result = gsys_array_reserve(&graph->env, &graph->clauses, total);
    if (graph->result == GSYS_OK)
        gsys_trigger_explain(graph->encounter->trigger, key, graph->clauses.data, total,
                             &graph->clauses.count);
}

// The key under which a file writes a top-level clause, or "" for a nested clause.
static const char *clause_label(const gsys_trigger_clause *clause) {
    if (clause->depth) return "";
    if (clause->type == GSYS_TYPE_MESSAGE) return "on ";
    return clause->type == GSYS_TYPE_CONDITION ? "if " : "do ";
}

static void add_trigger_node(graph_writer *graph, gsys_trigger_key key) {
    gsys_trigger_status status = {.size = sizeof status};
    if (gsys_trigger_info(graph->encounter->trigger, key, &status) != GSYS_OK) return;
    list_clauses(graph, key);
    gsys_text_format(&graph->text, "t%llx [shape=note, label=\"", (unsigned long long)key);
    gsys_text_dot(&graph->text, status.name);
    gsys_text_add(&graph->text, "\\n");
    for (uint32_t i = 0; i < graph->clauses.count; i++) {
        const gsys_trigger_clause *clause = &graph->clauses.data[i];
        gsys_text_format(&graph->text, "%*s%s", (int)clause->depth * 4, "", clause_label(clause));
        gsys_text_dot(&graph->text, clause->kind->name);
        gsys_values_text(&graph->text, signature_of(clause->kind), clause->values, gsys_text_dot);
        gsys_text_add(&graph->text, "\\l");
    }
    gsys_text_add(&graph->text, "\"];\n");
}

static void add_object_node(graph_writer *graph, const mission_object *object) {
    const char *shape = "box", *corners = "";
    if (object_is(object, KIND_GROUP)) {
        shape = "folder";
    } else if (object_is_objective(object)) {
        shape = "box, peripheries=2";
    } else {
        corners = "rounded,";
    }
    gsys_text_format(&graph->text, "o%llx [shape=%s, style=\"%s%s\", label=\"",
                     (unsigned long long)object->key, shape, corners,
                     object->starts_active ? "solid" : "dashed");
    gsys_text_dot(&graph->text, object->name);
    gsys_text_add(&graph->text, "\\n");
    gsys_text_dot(&graph->text, object->kind->def.name);
    if (object->title != object->name) {
        gsys_text_add(&graph->text, ": ");
        gsys_text_dot(&graph->text, object->title);
    }
    if (object->is_optional) gsys_text_add(&graph->text, " (optional)");
    gsys_text_add(&graph->text, "\\n");
    // Only the kind's parameters are shown, and not the keys that the library adds.
    gsys_signature keys = object->kind->keys;
    keys.count = object->kind->def.parameter_count;
    gsys_values_text(&graph->text, keys, object->values, gsys_text_dot);
    gsys_text_add(&graph->text, "\"];\n");
}

// Adds the objects from `first` up to `end`. Each group becomes a cluster, with its members and its triggers.
static void add_object_nodes(graph_writer *graph, uint32_t first, uint32_t end) {
    const encounter_mission *mission = &graph->encounter->mission;
    for (uint32_t i = first; i < end; i = mission->objects.data[i].subtree_end) {
        const mission_object *object = &mission->objects.data[i];
        bool is_group = object_is(object, KIND_GROUP);
        if (is_group) gsys_text_format(&graph->text, "subgraph cluster_%u {\nlabel=\"\";\n", i);
        add_object_node(graph, object);
        if (!is_group) continue;
        add_object_nodes(graph, i + 1, object->subtree_end);
        for (uint32_t trigger = object->last_trigger; trigger != GSYS_NONE;
             trigger = mission->triggers.data[trigger].previous_in_group) {
            add_trigger_node(graph, mission->triggers.data[trigger].key);
        }
        gsys_text_add(&graph->text, "}\n");
    }
}

// The node for a name in a clause. If the name is neither an object's nor a trigger's, this adds the node.
static graph_node node_of(graph_writer *graph, const gsys_parameter *parameter, const gsys_value *name) {
    const char *domain = parameter->domain;
    if (!domain || !name->text || name->flags) return (graph_node){0};
    if (gsys_words_find("clock|state|signal|tag", domain) != GSYS_NONE) return (graph_node){0};
    if (strcmp(domain, "trigger") == 0) return (graph_node){'t', name->id};
    if (strcmp(domain, "object") == 0 || gsys_encounter_find_kind(graph->encounter, domain))
        return (graph_node){encounter_find_object(graph->encounter, name->id) == GSYS_NONE ? 0 : 'o',
                            name->id};
    graph_node name_node = {'n', name->id ^ gsys_hash_name(domain)};
    gsys_text_format(&graph->text, "n%llx [shape=plain, label=\"", name_node.key);
    gsys_text_dot(&graph->text, domain);
    gsys_text_add(&graph->text, " ");
    gsys_text_dot(&graph->text, name->text);
    gsys_text_add(&graph->text, "\"];\n");
    return name_node;
}

// Adds the arrows between a trigger and the names that one of its clauses listens for, tests or acts on. A
// result's other names, such as the region that it selects units from, get no arrow, to keep the graph clear.
static void add_edges(graph_writer *graph, const gsys_trigger_clause *clause, bool is_result) {
    graph_node trigger = {'t', clause->key};
    for (uint32_t i = 0; i < clause->kind->parameter_count; i++) {
        const gsys_parameter *parameter = &clause->kind->parameters[i];
        const gsys_value *value = &clause->values[i];
        if (parameter->type != GSYS_TYPE_NAME) continue;
        bool is_acted_on = i == 0 || (parameter->flags & GSYS_PARAMETER_DECLARES);
        if (is_result && !is_acted_on) continue;
        bool is_list = parameter->flags & GSYS_PARAMETER_LIST;
        for (uint32_t j = 0; j < (is_list ? value->count : 1); j++) {
            graph_node other = node_of(graph, parameter, is_list ? &value->items[j] : value);
            if (!other.type) continue;
            graph_node from = is_result ? trigger : other, to = is_result ? other : trigger;
            gsys_text_format(&graph->text, "%c%llx -> %c%llx [style=%s, label=\"", from.type, from.key,
                             to.type, to.key, clause->type == GSYS_TYPE_CONDITION ? "dashed" : "solid");
            gsys_text_dot(&graph->text, clause->kind->name);
            gsys_text_add(&graph->text, "\"];\n");
        }
    }
}

static void add_all_edges(graph_writer *graph) {
    const encounter_mission *mission = &graph->encounter->mission;
    for (uint32_t i = 0; i < mission->objects.count; i++) {
        const mission_object *object = &mission->objects.data[i];
        if (object->group == GSYS_NONE || !object->starts_active) continue;
        gsys_text_format(&graph->text, "o%llx -> o%llx;\n",
                         (unsigned long long)mission->objects.data[object->group].key,
                         (unsigned long long)object->key);
    }
    for (uint32_t i = 0; i < mission->triggers.count; i++) {
        list_clauses(graph, mission->triggers.data[i].key);
        for (uint32_t j = 0; j < graph->clauses.count; j++) {
            // A message after the first clause is one that a result posts.
            bool is_result = j > 0 && graph->clauses.data[j].type != GSYS_TYPE_CONDITION;
            add_edges(graph, &graph->clauses.data[j], is_result);
        }
    }
}

gsys_result gsys_encounter_export_graphviz(const gsys_encounter *encounter, char *out, uint64_t capacity,
                                           uint64_t *size) {
    if (!encounter) return GSYS_ERR_ARGUMENT;
    const encounter_mission *mission = &encounter->mission;
    graph_writer graph = {
        .encounter = encounter, .text = gsys_text_to(out, capacity), .env = encounter->base.env};
    gsys_text_add(&graph.text, "digraph mission {\nrankdir=LR;\nnewrank=true;\nlabelloc=t;\nlabel=\"");
    gsys_text_dot(&graph.text, mission->title);
    gsys_text_add(&graph.text, "\";\n");
    add_object_nodes(&graph, 0, mission->objects.count);
    for (uint32_t i = 0; i < mission->triggers.count; i++) {
        if (mission->triggers.data[i].group == GSYS_NONE)
            add_trigger_node(&graph, mission->triggers.data[i].key);
    }
    add_all_edges(&graph);
    gsys_text_add(&graph.text, "}\n");
    gsys_array_free(&graph.env, &graph.clauses);
    GSYS_TRY(graph.result);
    return gsys_text_finish(&graph.text, size);
}
