;; Name a person's mother, grandmother, aunt or cousin by chaining facts, or say "nobody".
(define-model kinship
(sgp :esc t :lf 0.05)
(chunk-type query state relation person)
(chunk-type family child mother)
(chunk-type question asks whose)
(add-dm (child "bea" mother "ann") (child "cat" mother "ann") (child "dot" mother "bea")
        (child "eve" mother "cat") (child "fay" mother "dot") (child "gil" mother "eve")
        (child "ida" mother "hal") (child "joy" mother "hal") (child "kim" mother "ida")
        (child "liz" mother "joy") (child "may" mother "kim"))
(goal-focus (isa query state idle))
(attend-visual-coordinates 160 106)
(p read-question =goal> state idle =visual> whose =p asks =r
 ==> =goal> state ask-mother relation =r person =p)
(p ask-mother =goal> state ask-mother person =p ==> =goal> state mother +retrieval> child =p)
(p mother-is-it =goal> state mother relation "mother" =retrieval> mother =m
 ==> =goal> state speak person =m)
(p go-past-mother =goal> state mother - relation "mother" =retrieval> mother =m
 ==> =goal> state grandmother person =m +retrieval> child =m)
(p no-mother =goal> state mother ?retrieval> buffer failure ==> =goal> state give-up)
(p grandmother-is-it =goal> state grandmother relation "grandmother" =retrieval> mother =g
 ==> =goal> state speak person =g)
(p ask-aunt =goal> state grandmother - relation "grandmother" person =m =retrieval> mother =g
 ==> =goal> state aunt +retrieval> mother =g - child =m)
(p no-grandmother =goal> state grandmother ?retrieval> buffer failure ==> =goal> state give-up)
(p aunt-is-it =goal> state aunt relation "aunt" =retrieval> child =a
 ==> =goal> state speak person =a)
(p ask-cousin =goal> state aunt relation "cousin" =retrieval> child =a
 ==> =goal> state cousin +retrieval> mother =a)
(p no-aunt =goal> state aunt ?retrieval> buffer failure ==> =goal> state give-up)
(p cousin-is-it =goal> state cousin =retrieval> child =c ==> =goal> state speak person =c)
(p give-up =goal> state give-up ==> =goal> state speak person "nobody")
(p speak =goal> state speak person =p ?vocal> state free
 ==> =goal> state idle +vocal> cmd speak string =p))
