<?php

declare(strict_types=1);

namespace Storehand\Companion\Api;

/**
 * Custom redirects. The rewrites of products, categories and pages are out of its reach.
 *
 * @api
 */
interface RedirectsInterface
{
    /**
     * Adds a redirect, unless its path is taken or it would run in a circle, and answers with its id.
     *
     * @param int $storeId
     * @param string $requestPath
     * @param string $targetPath
     * @param int $redirectType
     * @param string|null $description
     * @return int
     */
    public function create(
        int $storeId,
        string $requestPath,
        string $targetPath,
        int $redirectType,
        ?string $description = null,
    ): int;

    /**
     * Deletes a custom redirect.
     *
     * @param int $id
     * @return bool
     */
    public function delete(int $id): bool;
}
