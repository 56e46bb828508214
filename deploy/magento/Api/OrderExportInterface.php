<?php

declare(strict_types=1);

namespace Storehand\Companion\Api;

/**
 * Orders as reports need them, without loading a model for each.
 *
 * @api
 */
interface OrderExportInterface
{
    /**
     * A page of orders with their lines and credit memos, as JSON text in which amounts are decimal strings.
     *
     * @param string $walk "newest_first" by created_at, or "by_last_change", oldest first, by updated_at
     * @param int $limit 1000 at most
     * @param string|null $afterTime that column in the last order of the page before
     * @param int $afterId that order's id
     * @return string
     * @throws \Magento\Framework\Exception\InputException
     */
    public function getPage(string $walk, int $limit, ?string $afterTime = null, int $afterId = 0): string;
}
