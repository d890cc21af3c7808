(* A Frama-C plug-in that writes every function, statement and property with its status to the JSON file that
   BURNISH_FINDINGS names. Frama-C's own reports leave out what was not reached. It judges nothing. *)
open Cil_types

let rec print out =
  let sequence each = Format.pp_print_list ~pp_sep:(fun out () -> Format.pp_print_char out ',') each in
  let escape c = if c < ' ' || c = '"' || c = '\\' then Printf.sprintf "\\u%04x" (Char.code c) else String.make 1 c in
  function
  | `Bool truth -> Format.pp_print_bool out truth
  | `Int number -> Format.pp_print_int out number
  | `String words -> Format.fprintf out "\"%s\"" (String.concat "" (List.map escape (List.of_seq (String.to_seq words))))
  | `List items -> Format.fprintf out "[%a]" (sequence print) items
  | `Assoc fields ->
      Format.fprintf out "{%a}" (sequence (fun out (key, value) -> Format.fprintf out "%S:%a" key print value)) fields

let text printer value = `String (Format.asprintf "%a" printer value)
let list each items = `List (List.map each items)

let place ((position : Filepath.position), _) =
  [ ("file", `String (position.pos_path :> string)); ("line", `Int position.pos_lnum) ]

let name_of kf = `String (Kernel_function.get_vi kf).vorig_name
let eva_ran () = Eva.Analysis.is_computed ()
let is_reached stmt = eva_ran () && Db.Value.is_reachable_stmt stmt

(* Jumps and blocks are left out, as normalisation adds some that nothing reaches. *)
let does_work stmt =
  match stmt.skind with
  | Instr (Skip _ | Code_annot _) -> false
  | Instr _ | If _ | Switch _ | Return _ -> true
  | _ -> false

let statements kf = if Kernel_function.has_definition kf then (Kernel_function.get_definition kf).sallstmts else []

let callees stmt =
  match stmt.skind with
  | Instr (Call (_, { enode = Lval (Var f, NoOffset) }, _, _) | Local_init (_, ConsInit (f, _, _), _)) ->
      [ Globals.Functions.get f ]
  | Instr (Call _) when is_reached stmt -> Kernel_function.Hptset.elements (Db.Value.call_to_kernel_function stmt)
  | _ -> []

let describe_function kf =
  let statement stmt = `List [ List.assoc "line" (place (Cil_datatype.Stmt.loc stmt)); `Bool (is_reached stmt) ] in
  let formal v = `Assoc [ ("name", `String v.vname); ("type", text Printer.pp_typ (Cil.type_remove_attributes_for_c_cast v.vtype)) ] in
  let contract = try text Printer.pp_funspec (Annotations.funspec ~populate:false kf) with Annotations.No_funspec _ -> `String "" in
  `Assoc
    ([
       ("name", name_of kf);
       ("has_body", `Bool (Kernel_function.has_definition kf));
       ("called", `Bool (eva_ran () && !Db.Value.is_called kf));
       ("entered", `Bool (match statements kf with [] -> false | _ -> is_reached (Kernel_function.find_first_stmt kf)));
       ("result", text Printer.pp_typ (Kernel_function.get_return_type kf));
       ("parameters", list formal (Kernel_function.get_formals kf));
       ("contract", contract);
       ("callees", list name_of (List.concat_map callees (statements kf)));
       ("statements", list statement (List.filter does_work (statements kf)));
     ]
    @ place (Kernel_function.get_location kf))

let kind_of (property : Property.t) =
  match property with
  | IPPredicate { ip_kind = PKRequires _; ip_kinstr = Kglobal } -> "requires"
  | IPPredicate { ip_kind = PKEnsures _; ip_kinstr = Kglobal } -> "ensures"
  | IPAssigns { ias_kinstr = Kglobal } -> "assigns"
  | IPAssigns _ | IPAllocation _ | IPDecrease _ -> "frame"
  | IPCodeAnnot { ica_ca = { annot_content = APragma _ } } -> "structure"
  | IPPredicate { ip_kind = PKAssumes _ } | IPFrom _ | IPBehavior _ | IPReachable _ | IPExtended _ | IPAxiomatic _ -> "structure"
  | IPLemma _ -> "lemma"
  | _ -> "assertion"

let status_of property =
  match Property_status.Feedback.get property with
  | Never_tried -> "untried"
  | Considered_valid -> "admitted"
  | Valid | Valid_under_hyp -> "valid"
  | Invalid_but_dead | Valid_but_dead | Unknown_but_dead -> "dead"
  | Unknown -> "unknown"
  | Invalid | Invalid_under_hyp -> "invalid"
  | Inconsistent -> "inconsistent"

let describe_property property found =
  if kind_of property = "structure" then found
  else
    let owner = Option.fold ~none:(`String "") ~some:name_of (Property.get_kf property) in
    let status = status_of property in
    let words = if status = "valid" then `String "" else text Property.pretty property in
    let callee =
      match property with
      | IPPropertyInstance { ii_ip } -> Option.fold ~none:(`String "") ~some:name_of (Property.get_kf ii_ip)
      | _ -> `String ""
    in
    let fields = [ ("function", owner); ("callee", callee); ("kind", `String (kind_of property)); ("status", `String status); ("text", words) ] in
    `Assoc (fields @ place (Property.location property)) :: found

let write () =
  let functions = Globals.Functions.fold (fun kf found -> describe_function kf :: found) [] in
  let properties = Property_status.fold describe_property [] in
  let out = Format.formatter_of_out_channel (open_out (Sys.getenv "BURNISH_FINDINGS")) in
  Format.fprintf out "%a@." print (`Assoc [ ("functions", `List functions); ("properties", `List properties) ])

let () = Cmdline.at_normal_exit write
