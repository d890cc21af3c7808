(* Hands the work from Eva to WP, and keeps WP's annotations out of the way where Eva works alone. *)
open Cil_types

let emitter = Emitter.create "Burnish" [ Code_annot; Funspec; Property_status ] ~correctness:[] ~tuning:[]
let definitions () = Globals.Functions.fold (fun kf found -> kf :: found) [] |> List.filter Kernel_function.has_definition
let statements kf = (Kernel_function.get_definition kf).sallstmts
let matches name pattern =
  match String.split_on_char '*' pattern with [ prefix; "" ] -> String.starts_with ~prefix name | _ -> name = pattern

let is_among names kf = List.exists (matches (Kernel_function.get_vi kf).vorig_name) names
let is_reached = Db.Value.is_reachable_stmt

let strip_contract kf =
  let strip (behavior : behavior) =
    List.iter (Annotations.remove_requires Emitter.end_user kf) behavior.b_requires;
    List.iter (Annotations.remove_ensures Emitter.end_user kf) behavior.b_post_cond;
    if behavior.b_assigns <> WritesAny then Annotations.remove_assigns Emitter.end_user kf behavior.b_assigns
  in
  List.iter strip (try Annotations.behaviors ~populate:false kf with Annotations.No_funspec _ -> [])

(* Only WP needs `loop assigns`, so that marks the invariants that are meant for it. *)
let strip_loop kf stmt =
  let annotations = Annotations.code_annot stmt in
  if List.exists Logic_utils.is_assigns annotations then
    List.filter Logic_utils.is_invariant annotations |> List.iter (Annotations.remove_code_annot Emitter.end_user ~kf stmt)

(* A fact that is taken away is neither assumed nor owed. *)
let strip kept =
  definitions ()
  |> List.iter (fun kf ->
         if not (is_among kept kf) then strip_contract kf;
         List.iter (strip_loop kf) (statements kf))

(* WP must be told what a function pointer can be. Eva has shown it. *)
let name_targets kf stmt =
  match stmt.skind with
  | Instr (Call (_, { enode = Lval (Mem _, _) }, _, place)) when is_reached stmt ->
      let term callee = Logic_const.tvar (Cil.cvar_to_lvar (Kernel_function.get_vi callee)) in
      let targets = Kernel_function.Hptset.elements (Db.Value.call_to_kernel_function stmt) in
      let calls = Logic_const.new_acsl_extension "calls" place true (Ext_terms (List.map term targets)) in
      let annotation = Logic_const.new_code_annotation (AExtended ([], false, calls)) in
      Annotations.add_code_annot emitter ~kf stmt annotation;
      Property.ip_of_code_annot kf stmt annotation
      |> List.iter (fun property -> Property_status.emit emitter ~hyps:[] property True)
  | _ -> ()

(* Eva doubts `p == NULL` if p may be out of bounds, and WP cannot read the doubt. But no pointer is: each sum
   that makes one has an alarm of its own. *)
let allow_null_tests () =
  let is_null e = Cil.isZero (Cil.stripCasts e) in
  let filter : Alarms.t -> bool = function
    | Pointer_comparison (None, _) -> true
    | Pointer_comparison (Some left, right) -> is_null left || is_null right
    | _ -> false
  in
  let emitters = Alarms.fold (fun by _ _ ~rank:_ alarm _ found -> if filter alarm then by :: found else found) [] in
  List.iter (fun by -> Alarms.remove ~filter by) (List.sort_uniq Emitter.compare emitters)

let relay assumed =
  allow_null_tests ();
  let is_owed kf = is_reached (Kernel_function.find_first_stmt kf) && not (is_among assumed kf) in
  let entered = List.filter is_owed (definitions ()) in
  List.iter (fun kf -> List.iter (name_targets kf) (statements kf)) entered;
  String.concat "," (List.map Kernel_function.get_name entered)

let () =
  let if_set name action = Option.iter (fun names -> action (String.split_on_char ',' names)) (Sys.getenv_opt name) in
  if_set "BURNISH_KEEP_CONTRACTS" (fun kept -> Ast.apply_after_computed (fun _ -> strip kept));
  if_set "BURNISH_RELAY_EXCEPT" (fun assumed ->
      let once = lazy (relay assumed) in
      (* WP forgets this after each run. *)
      Db.Main.extend (fun () -> if Eva.Analysis.is_computed () then Dynamic.Parameter.String.set "-wp-fct" (Lazy.force once)))
