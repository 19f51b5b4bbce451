wavetank_layer(ir
  SOURCES bdd.cpp builder.cpp cfg.cpp demand.cpp evaluate.cpp graph.cpp ir.cpp mask_facts.cpp merges.cpp
          optimize.cpp place.cpp print.cpp regroup.cpp rewriter.cpp serialize.cpp simplify.cpp twins.cpp
          uniformity.cpp waits.cpp
  USES wavetank_support)
