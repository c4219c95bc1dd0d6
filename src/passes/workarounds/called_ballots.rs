//! IGC asks only the function that a ballot is in whether some lanes may be switched off. In a function that is called
//! under a branch, the lanes that did not call it then vote too. So each function that leads to a ballot is inlined.

use crate::{
    analysis::collectives::{Party, Waiting},
    ir::{Module, Slot},
    session::Session,
};

pub fn run(module: Module<'_>, _: &mut Session<'_>) {
    // IGC builds the other operations on the active lanes from ballots.
    let voting = Waiting::among(module, |takers| takers == Party::ActiveLanes);
    for function in module.definitions().into_iter().filter(|&it| voting.includes(it) && !it.is_kernel()) {
        function.calls().into_iter().for_each(|call| call.remove_attributes(Slot::Function, &["noinline"]));
        function.remove_attributes(Slot::Function, &["noinline", "optnone"]);
        function.add_attribute(Slot::Function, "alwaysinline");
    }
}
