// What the rewrites of arith, math, index and scf look for, as terms (terms.h). The first operator
// that a term runs takes x, and so decides its type.

#include <array>
#include <utility>

#include "properties/engine/draw.h"
#include "properties/programs/arith/operators.h"
#include "properties/programs/arith/terms.h"

namespace tensorcheck::programs::arith {
namespace {

struct WeightedTerm {
  std::string_view term;
  Int weight = 1;
};

constexpr auto matched_terms = std::to_array<WeightedTerm>({
    // Constants that merge.
    {"addi|subi(addi|subi(x, c), c)", 8},
    {"addi|subi(subi(c, x), c)", 3},
    {"subi(c, addi|subi(x, c))", 3},
    {"subi(c, subi(c, x))", 2},
    {"addi|subi(addi|subi(x, b), b)", 20},
    {"addi|subi(subi(b, x), b)", 4},
    {"subi(b, addi|subi(x, b))", 4},
    {"subi(b, subi(b, x))", 2},
    {"muli(muli(x, c), c)", 3},
    {"addi|muli(muli|addi|shli(x, s), c)"},
    {"andi|ori|xori(andi|ori|xori(x, c), c)", 2},
    {"maxsi|minsi|maxui|minui(minsi|maxsi|minui|maxui(x, c), c)", 2},
    {"divsi|divui|remsi|remui|floordivsi|ceildivsi(divsi|divui|remsi|remui|floordivsi(x))", 2},
    {"shli|shrsi|shrui(shli|shrsi|shrui(x))", 2},
    {"index.add|index.mul|index.sub(index.add|index.mul|index.sub(x, c), c)", 2},

    // Operations that cancel.
    {"addi|subi(subi|addi(x, y), y)", 2},
    {"addi|subi(subi|addi(x, y), x)", 2},
    {"addi|subi(y, subi|addi(x, y))"},
    {"subi(x, subi|addi(x, y))"},
    {"addi|subi(y, muli(x, -1))"},
    {"addi(muli(x, -1), y)"},
    {"subi(0, subi(0, x))"},
    {"divsi|divui|ceildivsi|floordivsi|remsi|remui(muli(x, k), k)", 3},
    {"divsi|divui|remsi|remui(muli(x, y), y)", 2},
    {"muli(divsi|divui(x, k), k)"},
    {"shrui|shrsi|shli(shli|shrui|shrsi(x, s), s)", 2},
    {"xori(xori(x, y), y)"},
    {"xori(x, xori(x, y))"},
    {"andi|ori|xori(x, xori(x, -1))"},
    {"andi|ori(xori(x, -1), x)"},
    {"andi|ori(x, andi|ori(x, y))"},
    {"maxsi|minsi|maxui|minui(x, minsi|maxsi|minui|maxui(x, y))"},
    {"index.cmp(index.sub(x, y), 0)"},
    {"index.cmp(index.maxs|index.mins|index.maxu|index.minu(x, c), c)"},

    // Casts.
    {"extsi|extui(extsi|extui(x))", 2},
    {"trunci(extsi|extui(x))", 3},
    {"extsi|extui(trunci(x))", 2},
    {"trunci(trunci(x))", 2},
    {"trunci(shrsi|shrui(x))", 2},
    {"trunci(shrsi|shrui(extsi|extui(x), w))"},
    {"trunci(shrui|shrsi(muli(extsi|extui(x), extsi|extui(y)), w))", 3},
    {"trunci(*(extsi|extui(x), extsi|extui(y)))", 2},
    {"andi|ori|xori|cmpi(extsi|extui(x), extsi|extui(y))", 4},
    {"cmpi(extsi|extui(x), c)", 3},
    {"index_cast|index_castui(index_cast|index_castui(x))", 5},
    {"index_cast|index_castui(extsi|extui|trunci(x))", 2},
    {"extsi|extui|trunci(index_cast|index_castui(x))"},
    {"index.casts|index.castu(index.casts|index.castu(x))"},
    {"bitcast(bitcast(x))", 2},
    {"sitofp|uitofp(extsi|extui(x))"},
    {"fptosi|fptoui(sitofp|uitofp(x))"},
    {"sitofp|uitofp(fptosi|fptoui(x))"},
    {"truncf|extf(sitofp|uitofp(x))", 2},
    {"cmpf(sitofp|uitofp(x), c)", 6},
    {"truncf(extf(x))", 2},
    {"extf(truncf(x))", 2},
    {"truncf(truncf(x))"},
    {"extf(extf(x))"},
    {"truncf(*(extf(x), extf(y)))"},

    // Conditions.
    {"xori(cmpi(x, y), -1)"},
    {"xori(cmpf(x, y), -1)"},
    {"andi|ori(cmpi(x, c), cmpi(x, c))"},
    {"select(cmpi(x, y), x, y)", 3},
    {"select(cmpf(x, y), x, y)", 2},
    {"select(cmpi(x, k), k, x)"},
    {"select(xori(cmpi(x, y), -1), x, z)"},
    {"select(cmpi(x, y), 1, 0)"},
    {"select(cmpi(x, y), 0, 1)"},
    {"select(p, select(p, x, y), z)"},
    {"select(p, z, select(p, x, y))"},
    {"select(p, select(q, x, y), y)"},
    {"select(p, select(q, x, y), x)"},
    {"select(p, x, select(q, x, y))"},
    {"select(p, y, select(q, x, y))"},

    // Floats.
    {"negf|absf(negf|absf(x))"},
    {"mulf|divf|addf|subf(negf(x), negf(y))", 2},
    {"addf|subf(y, negf(x))"},
    {"addf|subf|mulf(x, 0)", 4},
    {"addf|subf|mulf(x, -0)", 3},
    {"subf|divf(0, x)"},
    {"subf(-0, x)"},
    {"subf|divf|remf(x, x)", 2},
    {"addf|subf(mulf(x, y), z)", 2},
    {"addf|subf(z, mulf(x, y))"},
    {"addf|subf|mulf|divf(addf|subf|mulf|divf(x, c), c)", 2},
    {"subf|addf(addf|subf(x, y), y)"},
    {"divf|mulf(mulf|divf(x, y), y)"},
    {"maximumf|minimumf|maxnumf|minnumf(minimumf|maximumf|minnumf|maxnumf(x, c), c)"},
    {"log|exp|sqrt(exp|log|sqrt(x))"},
    {"addf|mulf(sin(x), cos(x))"},

    // Values in a known range, whose ends the inputs reach.
    {"cmpi(*(select(cmpi(x, c), c, c), select(p, c, c)), c)", 5},
    {"*(select(cmpi(x, c), c, c), select(p, c, c))", 3},
    {"cmpi(*(select(cmpi(x, c), c, c)), c)", 3},
    {"cmpi(*(andi|remui|remsi|shrui|shrsi|minui(x)), c)", 4},
    {"*(*(andi|remui|remsi|shrui|shrsi|minui(x)))", 3},
    {"*(minsi(maxsi(x, c), c), minsi(maxsi(y, c), c))", 2},
    {"*(extsi|extui|index_cast|index_castui(x), extsi|extui|index_cast|index_castui(y))", 4},
    {"*(*(extsi|extui|index_cast|index_castui(x)))", 3},
});

template <std::size_t place>
Int draw_matched_term(Builder& builder, Int input) {
  require(builder.palette().has(builder.type(input).dtype), "the palette lacks the type");
  // A constant is folded before any pattern sees the term.
  if (draw::percent(85)) builder.program().steps[input].values.clear();
  return draw_term(builder, matched_terms[place].term, {{'x', input}},
                   draw::percent(25) ? Likeness::near_miss : Likeness::exact);
}

template <std::size_t... places>
std::vector<Motif> motifs_at(std::index_sequence<places...>) {
  static const std::array names{operators_of_term(matched_terms[places].term)...};
  return {{names[places], matched_terms[places].weight, draw_matched_term<places>}...,
          {"cmpi scf.if", 3},
          {"scf.if scf.if", 3},
          {"scf.for scf.for"}};
}

}  // namespace

std::span<const Motif> motifs() {
  static const std::vector<Motif> all = motifs_at(std::make_index_sequence<matched_terms.size()>());
  return all;
}

}  // namespace tensorcheck::programs::arith
