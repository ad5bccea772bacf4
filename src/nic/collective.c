/* A member's part in a collective. The fabric does the combining: the NIC sends a contribution as
 * it would a put, and lands the result, which may come first. A round is an inbound operation that
 * waits for both. */
#include "nic/state.h"

ws_status ws_nic_join(ws_nic *nic, const ws_nic_member *member, ws_error *err)
{
    ws_group *group = WS_NEW(nic->arena, ws_group, 1);

    if (!group ||
        !ws_map_put(nic->arena, &nic->group_index, member->collective, nic->groups.count) ||
        !WS_VEC_PUSH(nic->arena, &nic->groups, group))
        return ws_fail_memory(err);
    group->member = *member;
    group->flow = (ws_flow){.lane = &group->lane, .collective = member->collective};
    return WS_OK;
}

ws_group *ws_collective_group(const ws_nic *nic, uint32_t collective)
{
    return nic->groups.items[ws_map_get(&nic->group_index, collective)];
}

static ws_inbound *open_round(ws_nic *nic, const ws_nic_member *member, uint32_t number)
{
    uint64_t key = ws_key(member->collective, number);
    ws_inbound *round = ws_nic_recall(nic, &nic->rounds, key);

    if (round)
        return round;
    round = ws_inbound_new(nic, WS_WIRE_COLLECTIVE, key,
                           ws_nic_begin(nic, WS_NIC_DONE, member->job, nic->setup.node, 0),
                           member->receive_bytes, member->receives);
    if (round) {
        round->region = member->into;
        round->holds++;
    }
    return round;
}

ws_inbound *ws_collective_open(ws_nic *nic, ws_parcel *parcel)
{
    const ws_group *group = ws_collective_group(nic, parcel->collective);

    parcel->header.job = group->member.job;
    parcel->header.message_bytes = group->member.receive_bytes;
    /* A result has no header, so its path goes back to this node's own latest packet. */
    if (group->flow.offered_round == parcel->round + 1) {
        parcel->header.path = group->flow.offered;
        ws_path_extend(&parcel->header.path, WS_PATH_LINKS, ws_nic_now(nic));
    }
    return open_round(nic, &group->member, parcel->round);
}

void ws_nic_collective(ws_nic *nic, uint32_t collective, uint64_t cookie)
{
    ws_group *group = ws_collective_group(nic, collective);
    const ws_nic_member *member = &group->member;
    ws_nic_completion now = ws_nic_begin(nic, WS_NIC_DONE, member->job, nic->setup.node, cookie);
    uint32_t number = group->rounds_started++;
    ws_inbound *round = open_round(nic, member, number);

    if (!round)
        return;
    round->done.cookie = cookie;
    if (!member->sends) {
        ws_inbound_release(nic, round, &now.path);
        return;
    }

    ws_outbound *contribution =
        ws_outbound_new(nic, WS_WIRE_COLLECTIVE, now, member->from, member->send_bytes);
    if (!contribution)
        return;
    contribution->flow = &group->flow;
    contribution->round = round;
    contribution->round_number = number;
    ws_transmit_post(nic, contribution);
}
