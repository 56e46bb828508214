<?php

declare(strict_types=1);

namespace Storehand\Companion\Api;

/**
 * What the REST routes of MageOS_RMA and Magenx_Rma lack. Each call needs that module's `rma_manage`.
 *
 * @api
 */
interface ReturnsInterface
{
    /**
     * Opens a return with its items, all or nothing.
     *
     * @param int $orderId
     * @param int $statusId
     * @param int $reasonId
     * @param int $resolutionTypeId
     * @param \Storehand\Companion\Api\Data\Returns\Item[] $items
     * @param bool $notify whether to send the e-mails of a request that is made in the shop
     * @return int its id
     */
    public function open(
        int $orderId,
        int $statusId,
        int $reasonId,
        int $resolutionTypeId,
        array $items,
        bool $notify = false,
    ): int;

    /**
     * Describes a return's files. It gives neither their content nor their paths.
     *
     * @param int $id
     * @return \Storehand\Companion\Api\Data\Returns\Attachment[]
     */
    public function getAttachments(int $id): array;

    /**
     * Deletes one of a return's files.
     *
     * @param int $id
     * @param int $attachmentId
     * @return bool
     */
    public function deleteAttachment(int $id, int $attachmentId): bool;
}
